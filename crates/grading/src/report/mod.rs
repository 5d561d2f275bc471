//! Grades many exercises and prints the report that `cargo course check` and
//! `cargo test -p exercises` share.

pub mod text;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;

use crate::catalogue::Exercise;
use crate::starters::Starters;
use crate::verdict::{Status, Verdict};
use crate::{Grader, parallel};
use text::{COLUMNS, Prints, STRONG};

pub type Graded<'a> = Vec<(&'a Exercise, Verdict)>;

/// What is printed for each exercise.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Nothing,
    Line,
    EveryCheck(Prints),
}

impl Detail {
    /// Whoever names exercises wants to read about them.
    pub fn for_words(words: &[String]) -> Detail {
        match words {
            [] => Detail::Line,
            _ => Detail::EveryCheck(Prints::LastLines),
        }
    }
}

pub struct Report<'a> {
    pub grader: &'a Grader<'a>,
    pub exercises: &'a [&'a Exercise],
    pub starters: &'a Starters,
    pub detail: Detail,
    pub most_at_once: usize,
}

impl<'a> Report<'a> {
    /// Prints each verdict as soon as its turn comes, and then the tally.
    pub fn grade(&self, judge: impl Fn(&Exercise) -> Result<Verdict> + Sync) -> Result<Graded<'a>> {
        let id_width = text::id_width(self.exercises.iter().copied());
        let mut graded = Vec::new();
        let show = |exercise: &&'a Exercise, verdict: Verdict| {
            let untouched = self.starters.is_starter(exercise, &verdict.answer);
            print(match self.detail {
                Detail::Nothing => String::new(),
                Detail::Line => text::summary(exercise, &verdict, untouched, id_width),
                Detail::EveryCheck(prints) => {
                    text::in_full(COLUMNS, prints, exercise, &verdict.finding) + "\n"
                }
            })?;
            graded.push((*exercise, verdict));
            Ok(())
        };
        let judge = |exercise: &&Exercise| match self.detail {
            Detail::EveryCheck(_) => self.grader.trace(exercise, judge(exercise)?),
            Detail::Nothing | Detail::Line => judge(exercise),
        };
        parallel::in_order_on(self.most_at_once, self.exercises, judge, show)?;
        let tally = text::tally(graded.iter().map(|(_, verdict)| verdict));
        match self.detail {
            Detail::Nothing => {}
            Detail::Line => print(format!("\n{tally}"))?,
            Detail::EveryCheck(_) => print(tally)?,
        }
        Ok(graded)
    }

    /// Says where to go on, and returns whether all are solved.
    pub fn advise(&self, graded: &Graded) -> Result<bool> {
        let Some(position) = graded
            .iter()
            .position(|it| it.1.status() == Status::Unsolved)
        else {
            return Ok(true);
        };
        let (exercise, verdict) = &graded[position];
        let is_overview = self.detail == Detail::Line;
        let lead = if position == 0 && is_overview {
            "Start here"
        } else {
            "Next"
        };
        let title = &exercise.about.title;
        print(format!("\n{STRONG}{lead}: {title}{STRONG:#}\n"))?;
        print(text::directions(exercise) + "\n")?;
        if is_overview
            && let verdict = self.grader.trace(exercise, verdict.clone())?
            && let Some((check, lesson)) = verdict.finding.first_failure()
        {
            print(text::failure(COLUMNS, exercise, check, lesson) + "\n")?;
        }
        Ok(false)
    }
}

/// `print!` would panic once `head` has left.
pub fn print(text: impl AsRef<str>) -> Result<()> {
    Ok(anstream::stdout().write_all(text.as_ref().as_bytes())?)
}

/// 0 if all was well, 1 if not, and 2 if an error kept the command from telling.
pub fn exit_code(outcome: Result<bool>) -> ExitCode {
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            let kind = error.downcast_ref().map(io::Error::kind);
            if kind != Some(ErrorKind::BrokenPipe) {
                eprintln!("error: {error:#}");
            }
            ExitCode::from(2)
        }
    }
}
