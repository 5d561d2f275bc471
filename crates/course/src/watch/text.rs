//! The loop's state in words, for both the full screen and plain lines.

use super::state::{Book, Graded, State, View};
use crate::catalogue::{Course, Exercise};
use crate::terminal::{self, GOOD, QUIET, STRONG};
use crate::verdict::Status;

pub struct Text<'a> {
    pub course: &'a Course,
    pub state: &'a State,
    pub columns: usize,
}

impl Text<'_> {
    fn exercise(&self) -> &Exercise {
        &self.course.exercises[self.state.current]
    }

    fn paragraph(&self, label: &str, text: &str) -> String {
        terminal::paragraph_within(self.columns, label, text)
    }

    pub fn heading(&self) -> String {
        let (title, file) = (&self.exercise().about.title, self.exercise().file());
        format!("{STRONG}{title}{STRONG:#}\n  edit  {file}\n")
    }

    pub fn page(&self) -> String {
        let page = &self.exercise().page;
        let place = match &self.state.book {
            Book::Serving { port } => {
                format!("http://127.0.0.1:{port}/{}", self.exercise().html_page())
            }
            Book::Off => page.clone(),
            Book::Starting => format!("{page} (the book is starting)"),
            Book::Installing => format!("{page} (installing mdBook, for a few minutes)"),
            Book::Failed { reason, log } => format!("{page} ({reason}: see {})", log.display()),
        };
        self.paragraph("  read  ", &place)
    }

    pub fn hints(&self) -> String {
        let (exercise, shown) = (self.exercise(), self.state.hints_shown);
        let mut text = terminal::hints(self.columns, exercise, shown).concat();
        if shown > 0 && shown == exercise.about.hints.len() {
            text += &terminal::no_more_hints(self.columns, exercise);
        }
        text
    }

    pub fn verdict(&self) -> String {
        let exercise = self.exercise();
        match self.state.entry().graded.as_ref().map(|it| &it.verdict) {
            None => String::new(),
            Some(Ok(verdict)) => terminal::in_full_within(self.columns, exercise, verdict),
            Some(Err(error)) => self.paragraph("Could not grade: ", error),
        }
    }

    /// What to do now.
    pub fn advice(&self) -> String {
        let (state, exercise) = (self.state, self.exercise());
        if state.view == View::ConfirmReset {
            let file = exercise.file();
            let question = format!("Reset {file} to its starter, after a backup? y/n");
            return self.paragraph("", &question);
        }
        let advice = match state.entry().status() {
            _ if !state.entry().is_fresh => format!("Grading {}...", exercise.id),
            _ if state.entries.iter().all(|entry| entry.is_done()) => {
                "Every exercise is solved. That is the whole course: well done.".to_owned()
            }
            Some(Status::Solved) => {
                format!("Solved. Compare with {}, then n.", exercise.solution())
            }
            Some(Status::Skipped) => "This system cannot run it. Go on with n.".to_owned(),
            Some(Status::Unsolved) | None => "Save the file to grade it again.".to_owned(),
        };
        self.paragraph("", &advice)
    }

    pub fn notice(&self) -> String {
        match self.state.notice.as_str() {
            "" => String::new(),
            notice => self.paragraph("", notice),
        }
    }

    /// A line for each exercise.
    pub fn list(&self) -> Vec<String> {
        let exercises = &self.course.exercises;
        let width = terminal::id_width(exercises);
        let rows = exercises.iter().zip(&self.state.entries);
        rows.map(|(exercise, entry)| {
            let (label, detail) = match entry.graded.as_ref().filter(|_| entry.is_fresh) {
                Some(Graded {
                    verdict: Ok(verdict),
                    untouched,
                }) => return terminal::summary(exercise, verdict, *untouched, width),
                Some(_) => ("?", "could not be graded"),
                None => ("...", exercise.about.title.as_str()),
            };
            let id = &exercise.id;
            format!("{QUIET}{label:4}{QUIET:#}  {id:width$}  {detail}\n")
        })
        .collect()
    }

    pub fn ungraded(&self) -> usize {
        self.state.entries.iter().filter(|it| !it.is_fresh).count()
    }

    pub fn progress(&self) -> String {
        let entries = &self.state.entries;
        let count = |status| entries.iter().filter(|it| it.status() == status).count();
        let solved = count(Some(Status::Solved));
        let possible = entries.len() - count(Some(Status::Skipped));
        let width = self.columns.saturating_sub(36).min(40);
        let filled = (width * solved).checked_div(possible).unwrap_or(width);
        let (done, left) = ("#".repeat(filled), "-".repeat(width - filled));
        let aside = match self.ungraded() {
            0 => String::new(),
            ungraded => format!(", {ungraded} to grade"),
        };
        format!("[{GOOD}{done}{GOOD:#}{left}] {solved} of {possible} solved{aside}\n")
    }
}
