//! One function for each command. Each returns whether all was well.

mod batch;
mod check;
mod current;
mod demo;
mod hint;
mod list;
mod refresh;
mod report;
mod reset;
#[cfg(feature = "cli")]
mod solution;
mod update;
mod verify;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;

pub use crate::book::preprocess;
use crate::catalogue::Course;
pub use check::{cargo_test, check};
pub use demo::demo;
pub use hint::hint;
pub use list::list;
pub use refresh::refresh;
pub use report::report;
pub use reset::reset;
#[cfg(feature = "cli")]
pub use solution::solution;
pub use update::update;
pub use verify::verify;

/// Runs a command on the course in the current folder. It exits with 0 if all was well, 1 if
/// not, and 2 if it could not tell.
pub fn run(command: impl FnOnce(&Course) -> Result<bool>) -> ExitCode {
    exit_code(open_course().and_then(|course| command(&course)))
}

fn open_course() -> Result<Course> {
    let root = Course::root_here()?;
    // Not on standard output, which may be JSON.
    match crate::update::complete_interrupted(&root) {
        Ok(report) => eprint!("{}", report.unwrap_or_default()),
        Err(error) => eprintln!("warning: {error:#}"),
    }
    Course::open(&root)
}

fn exit_code(outcome: Result<bool>) -> ExitCode {
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            let kind = error.downcast_ref().map(io::Error::kind);
            if kind != Some(ErrorKind::BrokenPipe) {
                eprintln!("error: {error:#}");
            }
            ExitCode::from(2)
        }
    }
}

/// `print!` would panic once `head` has left.
fn print(text: impl AsRef<str>) -> Result<()> {
    Ok(anstream::stdout().write_all(text.as_ref().as_bytes())?)
}
