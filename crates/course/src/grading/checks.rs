//! Runs each check in a process of its own, and makes a lesson of however that ends.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::process::{self, Ending, Finished};
use crate::verdict::{Lesson, Outcome, Step, Verdict};

/// A check's own watchdog stops it after 5 s. This is for one whose watchdog cannot run.
const TIME_LIMIT: Duration = Duration::from_secs(8);
/// A failure this slow waited for a limit. The later checks would only wait for it again.
const SLOW_FAILURE: Duration = Duration::from_secs(1);
/// For each part of a lesson, which may quote a panic's message or whatever an answer returned.
const PART_LINES: usize = 12;
const PART_CHARACTERS: usize = 1000;
const OUTPUT_LINES: usize = 10;
const OUTPUT_COLUMNS: usize = 200;

pub fn run_all(program: &Path, stage: &Path) -> Result<Verdict> {
    let listing = process::run(Command::new(program), TIME_LIMIT)?;
    if !listing.ending.is_success() || listing.output.is_empty() {
        return Ok(Verdict::Refused(Step::Compile, explain_crash(&listing)));
    }
    let mut checks = Vec::new();
    let mut given_up = false;
    for name in listing.output.lines() {
        let started = Instant::now();
        let mut outcome = match given_up {
            true => Outcome::NotRun,
            false => run_one(program, stage, name)?,
        };
        if let Outcome::Failed(lesson) = &mut outcome
            && started.elapsed() > SLOW_FAILURE
        {
            lesson.certain = false;
            given_up = true;
        }
        checks.push((name.to_owned(), outcome));
    }
    Ok(Verdict::Checked(checks))
}

/// The `grader` crate's `report` module writes what this reads.
fn run_one(program: &Path, stage: &Path, name: &str) -> Result<Outcome> {
    let report = tempfile::NamedTempFile::new_in(stage)?.into_temp_path();
    let mut command = Command::new(program);
    command.arg(name).arg(&report).current_dir(stage);
    let finished = process::run(command, TIME_LIMIT)?;

    let report = fs::read_to_string(&report).unwrap_or_default();
    let records: HashMap<_, _> = report
        .split('\0')
        .filter_map(|record| record.split_once('='))
        .collect();
    if records.contains_key("passed") && finished.ending.is_success() {
        return Ok(Outcome::Passed);
    }
    let text = |key| shortened(records.get(key).copied().unwrap_or_default());
    let lesson = match finished.ending {
        Ending::Exited(_) if records.contains_key("hint") => Lesson {
            output: last_lines(&finished.output),
            certain: true,
            ..Lesson::new(&text("expected"), text("got"), text("hint"))
        },
        _ => explain_crash(&finished),
    };
    let scene = format!("{} {}", text("scene"), text("when"));
    Ok(Outcome::Failed(Lesson {
        scene: scene.trim().to_owned(),
        ..lesson
    }))
}

fn explain_crash(Finished { ending, output }: &Finished) -> Lesson {
    let (got, hint) = match ending {
        Ending::Flooded => (
            format!("{ending}, and was stopped"),
            "Is there a print inside a loop that runs for ever, or very often?",
        ),
        Ending::TimedOut => (
            format!("{ending}, and was stopped"),
            "Does it suspend the process?",
        ),
        Ending::Exited(_) if output.contains("has overflowed its stack") => (
            "a stack overflow".to_owned(),
            "What calls itself once for each level? Dropping a nested value counts.",
        ),
        Ending::Exited(_) if output.contains("memory allocation of") => (
            "it ran out of memory, at the limit of 512 MiB".to_owned(),
            "What keeps growing?",
        ),
        Ending::Exited(status) if status.code().is_some() => (
            format!("the process exited before the check was over ({status})"),
            "`process::exit` ends the check too. Can your code return instead?",
        ),
        Ending::Exited(status) => (
            format!("the process was aborted or killed ({status})"),
            "Does it call `process::abort`, or do something unsafe?",
        ),
    };
    Lesson {
        output: last_lines(output),
        ..Lesson::new("it returns", got, hint)
    }
}

fn shortened(text: &str) -> String {
    let lines = text.split_inclusive('\n').take(PART_LINES);
    let start = String::from_iter(lines.flat_map(str::chars).take(PART_CHARACTERS));
    match text[start.len()..].chars().count() {
        0 => start,
        more => format!("{start}... ({more} more characters)"),
    }
}

fn last_lines(output: &str) -> String {
    let last: Vec<_> = output.trim().lines().rev().take(OUTPUT_LINES).collect();
    let cut = |line: &str| line.chars().take(OUTPUT_COLUMNS).collect::<String>() + "\n";
    last.into_iter().rev().map(cut).collect()
}
