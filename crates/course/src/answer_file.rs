//! Reads the learner's file. Whatever is wrong with it fails that exercise alone.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::files;
use crate::verdict::Lesson;

/// An answer is a few kilobytes.
const LIMIT_BYTES: u64 = 1 << 20;

/// The text, if it is fit to be an answer.
pub fn text(path: &Path) -> Option<String> {
    read(path, "").ok()
}

/// `id` is the exercise that the lesson may advise to reset.
pub fn read(path: &Path, id: &str) -> Result<String, Box<Lesson>> {
    let refuse = |got: &str, hint: &str| Err(Lesson::new("a Rust source file", got, hint).into());
    let restore = format!("`cargo course reset {id}` brings back the starter.");
    // Opening a named pipe would wait for ever.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return refuse("it is not a file", "Is it a folder? Move it away.");
    }
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|opened| opened.take(LIMIT_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length as u64 <= LIMIT_BYTES => {}
        Ok(_) => return refuse("the file is over the limit of 1 MiB", "What was pasted in?"),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let hint = format!("Was it renamed, if only in letter case? If not, {restore}");
            return refuse("the file is missing", &hint);
        }
        Err(error) => {
            let got = format!("the file cannot be read: {error}");
            return refuse(&got, "May you read it?");
        }
    }
    let Some(text) = str::from_utf8(&bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
    else {
        return refuse(
            "the file is not UTF-8 text",
            "Save it with the encoding UTF-8.",
        );
    };
    let text = files::normalise(text);
    if text.trim().is_empty() {
        return refuse("the file is empty", &format!("Did you save it? {restore}"));
    }
    Ok(text)
}
