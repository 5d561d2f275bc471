//! `cargo course list`.

use anyhow::Result;
use serde::Serialize;

use super::{batch, print};
use crate::catalogue::Course;
use crate::verdict::Status;

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    chapter: &'a str,
    file: String,
    solution: String,
    status: Status,
}

pub fn list(course: &Course, json: bool) -> Result<bool> {
    if json {
        let graded = batch::grade(course, &course.select(&[])?, |_, _| Ok(()))?;
        let rows = graded.iter().map(|(exercise, verdict)| Row {
            id: &exercise.id,
            chapter: exercise.chapter(),
            file: exercise.file(),
            solution: exercise.solution(),
            status: verdict.status(),
        });
        print(serde_json::to_string_pretty(&Vec::from_iter(rows))? + "\n")?;
    } else {
        print(batch::tally(&batch::overview(course)?))?;
    }
    Ok(true)
}
