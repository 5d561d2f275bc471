//! The file through which a check tells `cargo course` what happened.
//!
//! It holds `key=value` records, each ended by a zero byte. Records are written as they happen,
//! so the scene survives a crash, and only a `passed` record makes a pass, so `exit(0)` does not.
//!
//! A lesson ends with its `hint`. A failure has `traceable` if running it again with `GRADER_EXPLAIN=1` and line tables may add
//! `at`, the learner's await, or `trace`, a timeline. `trace/story.rs` has their forms.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process;
use std::sync::{Mutex, PoisonError};

use crate::{Outcome, trace};

static REPORT: Mutex<Option<File>> = Mutex::new(None);

pub(crate) fn open(path: &Path) {
    // Appending, because a program that the check starts writes here too.
    let file = File::options().append(true).create(true).open(path);
    let file = file.expect("the report file can be opened");
    *REPORT.lock().unwrap_or_else(PoisonError::into_inner) = Some(file);
}

/// Says what the check is about to do, in the past tense: "A parent had 1 s left and a child
/// asked for 3 s." Call it before the learner's code, which may never return. A later call
/// replaces an earlier one.
pub fn scene(text: impl AsRef<str>) {
    trace::begin_scene();
    note("scene", text.as_ref());
}

/// Has the runner drop what was printed so far, which is about other runs than the lesson's.
pub(crate) fn forget_prints() {
    if REPORT
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .is_some()
    {
        print!("\0");
        let _ = std::io::stdout().flush();
    }
}

pub(crate) fn note(key: &str, value: &str) {
    let mut report = REPORT.lock().unwrap_or_else(PoisonError::into_inner);
    record(&mut report, key, value);
}

/// Ends the process with the first outcome that any thread reaches.
pub(crate) fn conclude(outcome: Outcome) -> ! {
    let mut report = REPORT.lock().unwrap_or_else(PoisonError::into_inner);
    match &outcome {
        Ok(()) => record(&mut report, "passed", ""),
        Err(lesson) => {
            for (key, value) in trace::records() {
                record(&mut report, key, &value);
            }
            record(&mut report, "when", &lesson.circumstances.join(" "));
            record(&mut report, "expected", &lesson.expected);
            record(&mut report, "got", &lesson.got);
            record(&mut report, "hint", &lesson.hint);
        }
    }
    process::exit(outcome.is_err().into())
}

fn record(report: &mut Option<File>, key: &str, value: &str) {
    let Some(file) = report else { return };
    let record = format!("{key}={}\0", value.replace('\0', "\\0"));
    // Not a panic: its hook would need the lock that the caller holds.
    if let Err(error) = file.write_all(record.as_bytes()) {
        eprintln!("could not write the check's report: {error}");
        process::exit(2);
    }
}
