//! Turns a panic on any thread or task into the check's lesson.

use std::panic::{self, PanicHookInfo};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Lesson, lesson, race, report};

static ALLOWED: AtomicBool = AtomicBool::new(false);

/// Lets panics unwind for the rest of this check, for a check that causes one on purpose.
///
/// Otherwise the first panic fails the check wherever it happens. tokio would swallow one in a
/// spawned task, and the learner would be shown its consequences instead of its message.
pub fn allow_panics() {
    ALLOWED.store(true, Ordering::SeqCst);
}

pub(crate) fn fail_the_check_on_panic() {
    panic::set_hook(Box::new(|panic| {
        let file = panic.location().map_or("", |place| place.file());
        if !ALLOWED.load(Ordering::SeqCst) || is_todo(panic) {
            report::note("panicked_in", file);
            report::conclude(Err(explain(panic)));
        } else if !Path::new(file).iter().any(|folder| folder == "checks") {
            // One that the check caused on purpose is not the learner's output.
            eprintln!("{panic}");
        }
    }));
}

fn is_todo(panic: &PanicHookInfo) -> bool {
    panic
        .payload_as_str()
        .is_some_and(|message| message.starts_with("not yet implemented"))
}

fn explain(panic: &PanicHookInfo) -> Lesson {
    let message = panic.payload_as_str().unwrap_or("(no message)");
    let place = panic
        .location()
        .map_or_else(String::new, |at| format!(" at {}:{}", at.file(), at.line()));
    if is_todo(panic) {
        lesson!(
            expected = "your code runs",
            got = "it reached a todo!{place}\n{message}",
            hint = "The comment at the top of the file says what to write there.",
        )
    } else if message == race::LOCKED_TWICE {
        lesson!(
            expected = "the lock is free, or another thread has it",
            got = "a deadlock{place}\n{message}",
            hint = "Which function further up the calls took this lock, and still has it?",
        )
    } else {
        lesson!(
            expected = "no panic",
            got = "it panicked{place}\n{message}",
            hint = "What does that line assume that is not true here?",
        )
    }
}
