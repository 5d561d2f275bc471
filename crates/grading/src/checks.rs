//! Runs each check in a process of its own, and makes a lesson of however that ends.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anyhow::{Context, Result};

use crate::parallel;
use crate::printed::{end_of, last_lines};
use crate::process::{self, Ending, Finished, Stop};
use crate::trace::Trace;
use crate::verdict::{Check, Finding, Lesson, Outcome, Step};

/// A check's own watchdog stops it after 5 s. This is for one whose watchdog cannot run.
const TIME_LIMIT: Duration = Duration::from_secs(8);
/// A failure this slow waited for a limit. The later checks would only wait for it again.
const SLOW_FAILURE: Duration = Duration::from_secs(1);
/// For each part of a lesson, which may quote a panic's message or whatever an answer returned.
const PART_LINES: usize = 12;
const PART_CHARACTERS: usize = 1000;

pub struct Checks<'a> {
    pub program: &'a Path,
    pub stage: &'a Path,
    /// Relative to the stage.
    pub answer_file: &'a str,
    /// The hint for a failure on a controlled clock, if the answer uses the real one.
    pub real_clock: Option<&'static str>,
    pub seed: usize,
    pub ends_at_first_failure: bool,
    /// The answer's text, if the program has line tables and its checks are to be traced.
    pub traced: Option<&'a str>,
    pub stop: &'a Stop,
}

impl Checks<'_> {
    /// The finding is the same however many checks run `at_once`.
    pub fn run_all(&self, at_once: usize) -> Result<Finding> {
        let listing = self.run(Command::new(self.program))?;
        if !listing.ending.is_success() || listing.output.is_empty() {
            let lesson = Lesson {
                output: last_lines(&listing.output),
                ..explain_crash(&listing)
            };
            return Ok(Finding::Refused(Step::Compile, lesson.into()));
        }
        let run = |name: &&str| {
            let started = Instant::now();
            let mut check = self.run_one(name)?;
            let Outcome::Failed(lesson) = &mut check.outcome else {
                return Ok((check, false));
            };
            let is_slow = started.elapsed() > SLOW_FAILURE;
            lesson.certain &= !is_slow;
            Ok((check, is_slow || self.ends_at_first_failure))
        };
        let names = Vec::from_iter(listing.output.lines());
        until_last(&names, at_once, |name| name, run)
    }

    fn run(&self, mut command: Command) -> Result<Finished> {
        command
            .current_dir(self.stage)
            .env("GRADER_SEED", self.seed.to_string());
        process::run(command, TIME_LIMIT, self.stage, self.stop)
    }

    pub fn run_one(&self, name: &str) -> Result<Check> {
        let report = self.stage.join(format!("{name}.report"));
        let unwritable = || format!("cannot write {}", report.display());
        fs::write(&report, "").with_context(unwritable)?;
        let mut command = Command::new(self.program);
        command.arg(name).arg(&report);
        command.env(
            "GRADER_EXPLAIN",
            if self.traced.is_some() { "1" } else { "0" },
        );
        let finished = self.run(command)?;

        let report = fs::read(&report).with_context(unwritable)?;
        let report = String::from_utf8_lossy(&report);
        let records = records(&report);
        let passed = records.contains_key("passed") && finished.ending.is_success();
        let printed = match passed {
            true => end_of(&without_allowed_panics(&finished.output, &report)),
            false => end_of(&finished.output),
        };
        let outcome = match passed {
            true => Outcome::Passed,
            false => Outcome::Failed(Box::new(Lesson {
                output: last_lines(&printed),
                ..self.explain(&records, &finished)
            })),
        };
        let name = name.to_owned();
        Ok(Check {
            name,
            outcome,
            printed,
        })
    }

    fn explain(&self, records: &HashMap<&str, &str>, finished: &Finished) -> Lesson {
        let text = |key| shortened(records.get(key).copied().unwrap_or_default());
        let mut lesson = match finished.ending {
            Ending::Exited(_) if records.contains_key("hint") => Lesson {
                certain: (records.get("panicked_in"))
                    .is_none_or(|file| Path::new(file) == Path::new(self.answer_file)),
                ..Lesson::new(&text("expected"), text("got"), text("hint"))
            },
            _ => explain_crash(finished),
        };
        let record = |key| records.get(key).copied();
        match self.traced {
            Some(answer) => lesson.trace = Trace::parse(record("at"), record("trace"), answer),
            None => lesson.awaits_trace = records.contains_key("traceable"),
        }
        // A panic has a message of its own.
        if let Some(hint) = self.real_clock
            && records.contains_key("paused_clock")
            && !records.contains_key("panicked_in")
        {
            lesson.hint = hint.to_owned();
        }
        lesson.scene = format!("{} {}", text("scene"), text("when"))
            .trim()
            .to_owned();
        lesson
    }
}

/// Runs a check for each item, until `run` says that one is to be the last.
pub fn until_last<T: Sync>(
    items: &[T],
    at_once: usize,
    name: fn(&T) -> &str,
    run: impl Fn(&T) -> Result<(Check, bool)> + Sync,
) -> Result<Finding> {
    let last_so_far = AtomicUsize::new(usize::MAX);
    let run = |&(place, item): &(usize, &T)| {
        if place > last_so_far.load(Ordering::Relaxed) {
            return Ok(Check::not_run(name(item)));
        }
        let (check, is_last) = run(item)?;
        if is_last {
            last_so_far.fetch_min(place, Ordering::Relaxed);
        }
        Ok(check)
    };
    let mut items = Vec::from_iter(items.iter().enumerate());
    if at_once > 1 {
        // These take longest, and would otherwise run alone at the end.
        items.sort_by_key(|(_, item)| !name(item).starts_with("generated"));
    }
    let mut done = BTreeMap::new();
    parallel::in_order_on(at_once, &items, run, |&(place, _), check| {
        done.insert(place, check);
        Ok(())
    })?;
    // A check that ran beside the last one counts no more than one that never began.
    let last = last_so_far.into_inner();
    let counted = |(place, check): (usize, Check)| match place <= last {
        true => check,
        false => Check::not_run(&check.name),
    };
    let checks = done.into_iter().map(counted).collect();
    Ok(Finding::Checked(checks))
}

/// An answer may pass on a panic that the check caused, as `unwrap` on a `JoinError` does.
fn without_allowed_panics(output: &str, report: &str) -> String {
    (report.split('\0'))
        .filter_map(|record| record.strip_prefix("allowed_panic="))
        .fold(output.to_owned(), |rest, panic| rest.replacen(panic, "", 1))
}

/// The `grader` crate's `report` module writes these. A lesson ends with its hint, and the first
/// lesson counts: a program that a check started may have reported before the check did.
fn records(report: &str) -> HashMap<&str, &str> {
    let mut records = HashMap::new();
    for (key, value) in report
        .split('\0')
        .filter_map(|record| record.split_once('='))
    {
        records.insert(key, value);
        if key == "hint" {
            break;
        }
    }
    records
}

pub fn explain_crash(Finished { ending, output }: &Finished) -> Lesson {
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
    Lesson::new("it returns", got, hint)
}

fn shortened(text: &str) -> String {
    let text = strip_str(text).to_string();
    let lines = text.split_inclusive('\n').take(PART_LINES);
    let start = String::from_iter(lines.flat_map(str::chars).take(PART_CHARACTERS));
    match text[start.len()..].chars().count() {
        0 => start,
        more => format!("{start}... ({more} more characters)"),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Checks that pass, unless their names say otherwise.
    const PROGRAM: &str = r#"case $1 in
        "") printf '%s\n' passes fails also_passes slow fails_too generated_passes ;;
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
            let checks = Checks {
                program: &stage.path().join("program"),
                stage: stage.path(),
                answer_file: "",
                real_clock: None,
                seed: 0,
                ends_at_first_failure: false,
                traced: None,
                stop: &Stop::default(),
            };
            let mark = |Check { name, outcome, .. }: &Check| match outcome {
                Outcome::Passed => 'p',
                Outcome::Failed(lesson) if lesson.hint == *name => 'F',
                Outcome::Failed(_) => '?',
                Outcome::NotRun => '-',
            };
            let marks =
                String::from_iter(checks.run_all(at_once).unwrap().checks().iter().map(mark));
            // On a crowded machine, the first failure may be a slow one too.
            assert!(["pFpF--", "pF----"].contains(&&*marks), "{marks}");
        }
    }
}
