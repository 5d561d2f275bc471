//! `cargo course reset`.

use anyhow::Result;

use super::current::named_or_current;
use crate::reset;
use grading::catalogue::Course;
use grading::report::print;

pub fn reset(course: &Course, word: Option<&str>) -> Result<bool> {
    let Some(exercise) = named_or_current(course, word)? else {
        print("Every exercise is solved. Name the one to reset.\n")?;
        return Ok(true);
    };
    let file = exercise.file();
    print(match reset::to_starter(course, exercise)? {
        Some(copy) => format!(
            "{file} is the starter again.\nYour version is in {}\n",
            copy.display()
        ),
        None => format!("{file} is the starter. There was no work of yours to back up.\n"),
    })?;
    Ok(true)
}
