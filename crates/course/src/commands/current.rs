//! Which exercise a command means.

use anyhow::Result;

use crate::catalogue::{Course, Exercise};
use crate::grading::{Grader, Toolchain};
use crate::verdict::Status;

/// The exercise that the word names or, without one, the first that is unsolved.
pub fn named_or_current<'a>(
    course: &'a Course,
    word: Option<&str>,
) -> Result<Option<&'a Exercise>> {
    if let Some(word) = word {
        return course.select_one(word).map(Some);
    }
    let grader = Grader {
        root: &course.root,
        toolchain: &Toolchain::build(&course.root)?,
    };
    for exercise in &course.exercises {
        if grader.grade_file_alone(exercise)?.status() == Status::Unsolved {
            return Ok(Some(exercise));
        }
    }
    Ok(None)
}
