//! `cargo course check`, which is also `cargo test -p exercises`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use super::batch::{grade, overview, tally};
use super::print;
use crate::catalogue::Course;
use crate::terminal::{self, STRONG};

/// Grades your answers.
#[derive(Parser)]
#[command(bin_name = "cargo test -p exercises --")]
struct TestArguments {
    /// Exercises or chapters, or parts of their names [default: all]
    words: Vec<String>,
    /// People and cargo pass these to any test. Output is always shown, so they change nothing.
    #[arg(short, long, hide = true, aliases = ["nocapture", "no-capture", "show-output", "exact"], action = clap::ArgAction::Count)]
    quiet: u8,
}

/// The `main` of the one test in the `exercises` package.
pub fn cargo_test() -> ExitCode {
    let words = TestArguments::parse().words;
    super::run(|course| check(course, &words))
}

pub fn check(course: &Course, words: &[String]) -> Result<bool> {
    let graded = if words.is_empty() {
        overview(course)?
    } else {
        grade(course, &course.select(words)?, |exercise, verdict| {
            print(terminal::in_full(exercise, verdict) + "\n")
        })?
    };
    print(tally(&graded))?;
    let next = graded
        .iter()
        .enumerate()
        .find_map(|(position, (exercise, verdict))| {
            Some((position, exercise, verdict.first_failure()?))
        });
    if let Some((position, exercise, (check, lesson))) = next {
        let lead = if position == 0 && words.is_empty() {
            "Start here"
        } else {
            "Next"
        };
        let title = &exercise.about.title;
        print(format!("\n{STRONG}{lead}: {title}{STRONG:#}\n"))?;
        print(terminal::directions(exercise) + "\n")?;
        if words.is_empty() {
            print(terminal::failure(exercise, check, lesson) + "\n")?;
        }
    }
    Ok(next.is_none())
}
