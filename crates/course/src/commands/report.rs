//! `cargo course check` with `--answers` or `--json`: a report for a teacher or a script.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{batch, print};
use crate::catalogue::{Course, Exercise};
use crate::grading::{Grader, Submission};
use crate::starters::Starters;
use crate::terminal;
use crate::verdict::{Outcome, Status, Verdict};

pub fn report(
    course: &Course,
    words: &[String],
    answers: Option<&Path>,
    json: bool,
) -> Result<bool> {
    let exercises = course.select(words)?;
    let submission = answers
        .map(|folder| Submission::open(course, folder))
        .transpose()?;
    let starters = Starters::load(&course.root)?;
    let is_untouched = |exercise: &Exercise| match &submission {
        Some(submission) => starters.is_in(&submission.file(exercise), exercise),
        None => starters.is_untouched(&course.root, exercise),
    };
    let judge = |grader: &Grader, exercise: &Exercise| match &submission {
        Some(submission) => submission.grade(grader, exercise),
        None => grader.grade_file(exercise),
    };
    let id_width = terminal::id_width(exercises.iter().copied());
    let graded = batch::grade_by(course, &exercises, judge, |exercise, verdict| {
        match (json, words) {
            (true, _) => Ok(()),
            (false, []) => print(terminal::summary(
                exercise,
                verdict,
                is_untouched(exercise),
                id_width,
            )),
            (false, _) => print(terminal::in_full(exercise, verdict)),
        }
    })?;
    if json {
        let rows = graded.iter().map(|(exercise, verdict)| {
            let file = (submission.as_ref()).map_or(exercise.file(), |from| {
                from.file(exercise).display().to_string()
            });
            row(exercise, verdict, &file, is_untouched(exercise))
        });
        print(format!("{:#}\n", Value::from_iter(rows)))?;
    } else {
        print(format!("\n{}", batch::tally(&graded)))?;
    }
    Ok(graded
        .iter()
        .all(|(_, verdict)| verdict.status() != Status::Unsolved))
}

/// Spelled out here, so that a change to `Verdict` cannot break a teacher's script.
fn row(exercise: &Exercise, verdict: &Verdict, file: &str, untouched: bool) -> Value {
    let checks = match verdict {
        Verdict::Checked(checks) => checks.as_slice(),
        Verdict::Skipped(_) | Verdict::Refused(..) => &[],
    };
    let checks = checks.iter().map(|(name, outcome)| {
        let result = match outcome {
            Outcome::Passed => "passed",
            Outcome::Failed(_) => "failed",
            Outcome::NotRun => "not_run",
        };
        json!({ "name": name, "result": result })
    });
    let failure = verdict.first_failure().map(|(check, lesson)| {
        json!({
            "check": check,
            "scene": lesson.scene,
            "expected": lesson.expected,
            "got": lesson.got,
            "hint": lesson.hint,
            "output": lesson.output,
        })
    });
    json!({
        "id": exercise.id,
        "chapter": exercise.chapter(),
        "file": file,
        "status": verdict.status(),
        "untouched": untouched,
        "checks": Value::from_iter(checks),
        "failure": failure,
    })
}
