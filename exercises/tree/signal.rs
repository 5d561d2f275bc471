//! Build a signal that fires once, stays fired, and can be awaited by any number of tasks. Add the
//! fields that you need. Keep this `Mutex`: the checks use it to force a race.
//!
//! - `wait().await` ends once the signal has fired. Until then, nothing wakes its task.
//! - `fire` wakes every waiter, with the waker of its last poll. No wake-up is lost to a race.
//! - A waker's `wake` may use the signal, so hold no lock when you call it. You may clone or drop a
//!   waker while you hold the lock.
//! - A `Wait` keeps one waker however often it is polled. When it is dropped, it leaves no waker
//!   and no entry in the signal.
//! - Nothing is allocated until a poll has to return `Pending`.
//!
//! `Notify`, `watch` and `CancellationToken` are withheld, because they keep the waiters for you.

#![allow(dead_code, unused_variables)]

use std::pin::Pin;
use std::task::{Context, Poll};

use grader::race::Mutex;

#[derive(Default)]
pub struct Signal {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    fired: bool,
}

impl Signal {
    pub fn fire(&self) {
        todo!("remember that it has fired, and wake every waiter")
    }

    pub fn is_fired(&self) -> bool {
        self.state.lock().unwrap().fired
    }

    pub fn wait(&self) -> Wait<'_> {
        Wait { signal: self }
    }
}

pub struct Wait<'a> {
    signal: &'a Signal,
}

impl Future for Wait<'_> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        todo!("finish if it has fired; otherwise keep this waiter's waker, and only the latest")
    }
}
