//! What a learner's file held at one moment.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use crate::files;
use crate::verdict::Lesson;

/// An answer is a few kilobytes.
const LIMIT_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Text(Arc<str>),
    /// This fails its exercise, and no other.
    Unfit(Flaw),
    /// The machine failed to read it, for this reason. It gets no verdict.
    Unread(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    Missing,
    NotAFile,
    Forbidden,
    TooLarge,
    NotText,
    Empty,
}

impl Answer {
    pub fn read(path: &Path) -> Answer {
        // Opening a named pipe would wait for ever.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Answer::Unfit(Flaw::NotAFile);
        }
        let mut bytes = Vec::with_capacity(8 << 10);
        let read = File::open(path).and_then(|it| it.take(LIMIT_BYTES + 1).read_to_end(&mut bytes));
        Answer::Unfit(match read {
            Ok(length) if length as u64 > LIMIT_BYTES => Flaw::TooLarge,
            Ok(_) => match str::from_utf8(&bytes) {
                Ok(text) if !bytes.contains(&0) => return Answer::from(text),
                _ => Flaw::NotText,
            },
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => Flaw::Missing,
                ErrorKind::PermissionDenied => Flaw::Forbidden,
                _ => return Answer::Unread(format!("cannot read {}: {error}", path.display())),
            },
        })
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Answer::Text(text) => Some(text),
            Answer::Unfit(_) | Answer::Unread(_) => None,
        }
    }
}

impl From<&str> for Answer {
    fn from(text: &str) -> Answer {
        match files::normalise(text) {
            text if text.trim().is_empty() => Answer::Unfit(Flaw::Empty),
            text => Answer::Text(text.into()),
        }
    }
}

impl Flaw {
    /// `id` is the exercise that the lesson may advise to reset.
    pub fn lesson(self, id: &str) -> Lesson {
        let restore = format!("`cargo course reset {id}` brings back the starter.");
        let (got, hint): (_, &str) = match self {
            Flaw::Missing => (
                "the file is missing",
                &format!("Was it renamed, if only in letter case? If not, {restore}"),
            ),
            Flaw::NotAFile => ("it is not a file", "Is it a folder? Move it away."),
            Flaw::Forbidden => ("the file cannot be read", "Check its permissions."),
            Flaw::TooLarge => ("the file is over the limit of 1 MiB", "What was pasted in?"),
            Flaw::NotText => (
                "the file is not UTF-8 text",
                "Save it with the encoding UTF-8.",
            ),
            Flaw::Empty => ("the file is empty", &format!("Did you save it? {restore}")),
        };
        Lesson::new("a Rust source file", got, hint)
    }
}
