//! Runs each check in a process of its own, and makes a lesson of however that ends.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::process::{self, Ending, Finished, Stop};
use crate::parallel;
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

/// The verdict is the same however many checks run `at_once`.
pub fn run_all(program: &Path, stage: &Path, at_once: usize) -> Result<Verdict> {
    let listing = process::run(Command::new(program), TIME_LIMIT)?;
    if !listing.ending.is_success() || listing.output.is_empty() {
        return Ok(Verdict::Refused(Step::Compile, explain_crash(&listing)));
    }
    let (stop, has_waited) = (Stop::of_this_thread(), AtomicBool::new(false));
    let run = |name: &&str| {
        if has_waited.load(Ordering::Relaxed) {
            return Ok((Outcome::NotRun, false));
        }
        stop.clone().govern_this_thread();
        let started = Instant::now();
        match run_one(program, stage, name)? {
            Outcome::Failed(mut lesson) if started.elapsed() > SLOW_FAILURE => {
                has_waited.store(true, Ordering::Relaxed);
                lesson.certain = false;
                Ok((Outcome::Failed(lesson), true))
            }
            outcome => Ok((outcome, false)),
        }
    };
    let names = Vec::from_iter(listing.output.lines());
    let (mut checks, mut given_up) = (Vec::new(), false);
    parallel::in_order_on(at_once, &names, run, |&name, (outcome, was_slow)| {
        // A check that ran beside the slow one counts no more than one that never began.
        let outcome = if given_up { Outcome::NotRun } else { outcome };
        checks.push((name.to_owned(), outcome));
        given_up |= was_slow;
        Ok(())
    })?;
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Checks that pass, unless their names say otherwise.
    const PROGRAM: &str = r#"case $1 in
        "") printf '%s\n' passes fails also_passes slow fails_too passes_too ;;
        *pass*) printf 'passed=\0' >"$2" ;;
        *) [ "$1" != slow ] || sleep 1.1; printf 'hint=%s\0' "$1" >"$2" ;;
    esac"#;

    #[test]
    fn checks_that_run_side_by_side_give_the_same_verdict() {
        let stage = tempfile::tempdir().unwrap();
        // Written by another process: a file that this one holds open cannot be run.
        let mut write = Command::new("sh");
        let script = r#"printf '#!/bin/sh\n%s' "$0" >program; chmod +x program"#;
        write.args(["-c", script, PROGRAM]).current_dir(&stage);
        assert!(write.status().unwrap().success());
        for at_once in [1, 2] {
            let verdict = run_all(&stage.path().join("program"), stage.path(), at_once).unwrap();
            let Verdict::Checked(checks) = verdict else {
                panic!("{verdict:?}")
            };
            let mark = |(name, outcome): &(String, Outcome)| match outcome {
                Outcome::Passed => 'p',
                Outcome::Failed(lesson) if lesson.hint == *name => 'F',
                Outcome::Failed(_) => '?',
                Outcome::NotRun => '-',
            };
            let marks = String::from_iter(checks.iter().map(mark));
            // On a crowded machine, the first failure may be a slow one too.
            assert!(["pFpF--", "pF----"].contains(&&*marks), "{marks}");
        }
    }
}
