//! Grades many exercises at once, for the commands that report on them.

use anyhow::Result;

use super::print;
use crate::catalogue::{Course, Exercise};
use crate::grading::{Grader, Toolchain};
use crate::parallel;
use crate::starters::Starters;
use crate::terminal::{self, STRONG};
use crate::verdict::{Status, Verdict};

type Graded<'a> = Vec<(&'a Exercise, Verdict)>;

/// Grades the learner's files, and shows each verdict as soon as its turn comes.
pub fn grade<'a>(
    course: &Course,
    exercises: &[&'a Exercise],
    show: impl Fn(&Exercise, &Verdict) -> Result<()>,
) -> Result<Graded<'a>> {
    grade_by(
        course,
        exercises,
        |grader, exercise| grader.grade_file(exercise),
        show,
    )
}

/// The same, for answers that `judge` finds.
pub fn grade_by<'a>(
    course: &Course,
    exercises: &[&'a Exercise],
    judge: impl Fn(&Grader, &Exercise) -> Result<Verdict> + Sync,
    show: impl Fn(&Exercise, &Verdict) -> Result<()>,
) -> Result<Graded<'a>> {
    let grader = Grader {
        root: &course.root,
        toolchain: &Toolchain::build(&course.root)?,
    };
    let mut graded = Vec::new();
    parallel::in_order(
        exercises,
        |exercise| judge(&grader, exercise),
        |exercise, verdict| {
            show(exercise, &verdict)?;
            graded.push((*exercise, verdict));
            Ok(())
        },
    )?;
    Ok(graded)
}

/// Grades everything, with a line for each exercise.
pub fn overview(course: &Course) -> Result<Graded<'_>> {
    let starters = Starters::load(&course.root)?;
    let id_width = terminal::id_width(&course.exercises);
    let graded = grade(course, &course.select(&[])?, |exercise, verdict| {
        let untouched = starters.is_untouched(&course.root, exercise);
        print(terminal::summary(exercise, verdict, untouched, id_width))
    })?;
    print("\n")?;
    Ok(graded)
}

pub fn tally(graded: &Graded) -> String {
    let count = |status| {
        (graded
            .iter()
            .filter(|(_, verdict)| verdict.status() == status))
        .count()
    };
    let (solved, skipped) = (count(Status::Solved), count(Status::Skipped));
    let possible = graded.len() - skipped;
    let aside = match skipped {
        0 => String::new(),
        _ => format!(", {skipped} skipped"),
    };
    format!("{STRONG}{solved} of {possible} solved{STRONG:#}{aside}\n")
}
