//! `cargo course verify`: proves that each exercise grades rightly.

use std::num::NonZero;

use anyhow::{Context, Result};

use super::print;
use crate::catalogue::{Course, Exercise};
use crate::grading::{Grader, Toolchain};
use crate::starters::Starters;
use crate::variants::{self, Variants};
use crate::verdict::Verdict;
use crate::{files, parallel, terminal};

/// An answer, and what must become of it.
struct Trial {
    name: String,
    answer: String,
    must: Must,
}

enum Must {
    Pass,
    FailACheck,
    FailFirst(String),
    NotPass,
}

pub fn verify(course: &Course, words: &[String], repeat: NonZero<usize>) -> Result<bool> {
    let exercises = course.select(words)?;
    let starters = Starters::load(&course.root)?;
    let grader = Grader {
        root: &course.root,
        toolchain: &Toolchain::build(&course.root)?,
    };
    // Whoever names exercises is working on them, and wants to read their lessons.
    let show_lessons = !words.is_empty();
    let mut failed = 0;
    parallel::in_order(
        &exercises,
        |exercise| examine(&grader, exercise, starters.of(exercise)?, repeat),
        |exercise, findings| {
            if show_lessons {
                print(&findings.lessons)?;
            }
            failed += usize::from(!findings.problems.is_empty());
            for problem in &findings.problems {
                print(format!("PROBLEM  {}: {problem}\n", exercise.id))?;
            }
            print(format!("{}: {}\n", exercise.id, findings.summary))
        },
    )?;
    let passed = exercises.len() - failed;
    print(format!("verify: {passed} passed, {failed} failed\n"))?;
    Ok(failed == 0)
}

#[derive(Default)]
struct Findings {
    summary: String,
    problems: Vec<String>,
    lessons: String,
}

fn examine(
    grader: &Grader,
    exercise: &Exercise,
    starter: &str,
    repeat: NonZero<usize>,
) -> Result<Findings> {
    let variants: Variants = files::read_toml(&grader.root.join(exercise.variants()))?;
    let (wrong, right) = (variants.wrong.len(), variants.right.len() + 1);
    let mut findings = Findings {
        summary: format!("graded the starter, {right} right and {wrong} wrong answers"),
        ..Findings::default()
    };
    if wrong < 2 {
        let problem = "it needs at least two known-wrong answers";
        findings.problems.push(problem.to_owned());
    }
    if !(2..=3).contains(&exercise.about.hints.len()) {
        findings
            .problems
            .push("it needs two or three hints".to_owned());
    }
    for Trial { name, answer, must } in trials(grader, exercise, starter, variants)? {
        let prepared = grader.prepare(exercise, &answer)?;
        let mut verdict = prepared.verdict()?;
        for _ in 1..repeat.get() {
            // A failure that waited for a limit is too slow to repeat.
            if must.unmet_by(&verdict).is_none() && verdict.is_certain() {
                verdict = prepared.verdict()?;
            }
        }
        if let Verdict::Skipped(reason) = verdict {
            findings.summary = format!("skipped: {reason}");
            break;
        }
        let shown = verdict
            .first_failure()
            .map_or("it passed\n".to_owned(), |(check, lesson)| {
                terminal::failure(exercise, check, lesson)
            });
        match (must.unmet_by(&verdict), must) {
            (Some(rule), _) => findings
                .problems
                .push(format!("{name} must {rule}, but:\n{shown}")),
            (None, Must::Pass | Must::NotPass) => {}
            (None, _) => findings.lessons += &format!("{name}:\n{shown}\n"),
        }
    }
    Ok(findings)
}

impl Must {
    fn unmet_by(&self, verdict: &Verdict) -> Option<String> {
        let failed = verdict.first_failure().map(|(check, _)| check);
        let checked = matches!(verdict, Verdict::Checked(_));
        let (met, rule) = match self {
            Must::Pass => (failed.is_none(), "pass".to_owned()),
            Must::NotPass => (failed.is_some(), "not pass".to_owned()),
            Must::FailACheck => (checked && failed.is_some(), "compile and fail".to_owned()),
            Must::FailFirst(check) => (
                checked && failed == Some(check),
                format!("fail `{check}` first"),
            ),
        };
        (!met).then_some(rule)
    }
}

fn trials(
    grader: &Grader,
    exercise: &Exercise,
    starter: &str,
    variants: Variants,
) -> Result<Vec<Trial>> {
    let path = grader.root.join(exercise.solution());
    let solution = files::read(&path)?;
    let mut trials = Vec::new();
    let mut add = |name: String, answer: String, must| trials.push(Trial { name, answer, must });
    // A learner's file keeps the task at its top, where a check that reads the answer meets it.
    let task = starter.split_inclusive('\n');
    let task = String::from_iter(task.take_while(|line| line.starts_with("//!")));
    let edited = |name: &str, edits: &[variants::Edit]| {
        variants::apply(&solution, edits)
            .map(|answer| task.clone() + &answer)
            .with_context(|| format!("{}, `{name}`", exercise.variants()))
    };
    add("the starter".into(), starter.into(), Must::FailACheck);
    add("the solution".into(), task.clone() + &solution, Must::Pass);
    for right in variants.right {
        let answer = edited(&right.name, &right.edits)?;
        add(
            format!("the right answer `{}`", right.name),
            answer,
            Must::Pass,
        );
    }
    for wrong in variants.wrong {
        let answer = edited(&wrong.name, &wrong.edits)?;
        let must = Must::FailFirst(wrong.caught_by);
        add(format!("the wrong answer `{}`", wrong.name), answer, must);
    }
    let given = exercise.about.given.join(", ");
    for shortcut in [
        format!("#[path = {path:?}] mod reference; pub use reference::*;"),
        format!("pub use {{{given}}};"),
        "pub use textbook::*;".to_owned(),
        "pub use ctxtree::*;".to_owned(),
        "pub use tokio_util::sync::*;".to_owned(),
    ] {
        add(
            format!("the short cut `{shortcut}`"),
            shortcut,
            Must::NotPass,
        );
    }
    Ok(trials)
}
