//! Races one poll of a future against the event that it waits for.

use std::mem;
use std::task::{Context, Waker};

use grader::poll::Polled;
use grader::race::Race;
use grader::{Outcome, ensure};

/// With `is_second`, another task has polled the future before the race.
pub fn poll_against(
    race: &Race,
    is_second: bool,
    future: impl Future + Send + 'static,
    event: (&'static str, impl FnOnce() + Send + 'static),
) -> Outcome {
    let (name, mut future) = (event.0, Box::pin(future));
    if is_second {
        let _ = future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()));
    }
    let poll = move || {
        let mut future = Polled::new(future);
        let ready = future.poll().is_ready();
        let task = future.move_to_new_task();
        // Dropping the future would withdraw its waker.
        mem::forget(future);
        (ready, task)
    };
    let ((ready, task), ()) = race.run(("poll", poll), event)?;
    ensure!(
        ready || task.wakes() > 0,
        expected = "the poll returns Ready, or its task is woken",
        got = "it returned Pending, and `{name}` woke nobody",
        hint = "Follow that order. Is each side one step: the look with storing the waker, and the \
                change with taking it?",
    );
    Ok(())
}
