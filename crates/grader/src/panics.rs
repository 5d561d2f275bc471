//! Turns a panic on any thread or task into the check's lesson.

use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Lesson, Outcome, lesson, race, report};

static ALLOWED: AtomicBool = AtomicBool::new(false);
static IS_TRYING: AtomicBool = AtomicBool::new(false);
static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

/// Lets panics unwind for the rest of this check, for a check that causes one on purpose.
///
/// Otherwise the first panic fails the check wherever it happens. tokio would swallow one in a
/// spawned task, and the learner would be shown its consequences instead of its message.
/// An allowed panic is shown only if the check fails.
pub fn allow_panics() {
    ALLOWED.store(true, Ordering::SeqCst);
}

/// Whether `run` fails or anything panics during it. Neither ends the check.
pub(crate) fn is_failure(run: &mut dyn FnMut() -> Outcome) -> bool {
    IS_TRYING.store(true, Ordering::SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    IS_TRYING.store(false, Ordering::SeqCst);
    HAS_PANICKED.swap(false, Ordering::SeqCst) || !matches!(outcome, Ok(Ok(())))
}

pub(crate) fn fail_the_check_on_panic() {
    panic::set_hook(Box::new(|panic| {
        let file = panic.location().map_or("", |place| place.file());
        if !ALLOWED.load(Ordering::SeqCst) || is_todo(panic) {
            if IS_TRYING.load(Ordering::SeqCst) {
                return HAS_PANICKED.store(true, Ordering::SeqCst);
            }
            report::note("panicked_in", file);
            report::conclude(Err(explain(panic)));
        } else if !Path::new(file).iter().any(|folder| folder == "checks") {
            // One that the check caused on purpose is not the learner's output.
            let text = format!("{panic}\n");
            report::note("allowed_panic", &text);
            eprint!("{text}");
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
