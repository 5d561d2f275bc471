//! The runtime under both kinds of controlled time: one thread, a paused clock, and word of
//! when it has nothing left to do.

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::sync::Once;

use canceltest::{Clock, harness};
use tokio::runtime::Builder;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::{Outcome, report, trace};

thread_local! {
    static STARTED: Cell<Option<Instant>> = const { Cell::new(None) };
    static EVENTS: &'static Events = Box::leak(Box::default());
}

#[derive(Default)]
pub(crate) struct Events {
    /// No task can run, and the clock has not moved yet.
    pub idle: Notify,
    /// The runtime has come back from waiting, and the clock may have moved.
    pub resumed: Notify,
}

pub(crate) fn events() -> &'static Events {
    EVENTS.with(|events| *events)
}

pub(crate) fn started() -> Instant {
    STARTED
        .get()
        .expect("called inside `virtual_time` or `stepped_time`")
}

/// Not generic, so that the runtime is compiled once here and not again for every verdict.
pub(crate) fn block_on(
    mut builder: Builder,
    clock: Clock,
    check: Pin<&mut dyn Future<Output = Outcome>>,
) -> Outcome {
    static REPORTED: Once = Once::new();
    REPORTED.call_once(|| report::note("paused_clock", ""));
    let events = events();
    builder
        .on_thread_park(|| events.idle.notify_waiters())
        .on_thread_unpark(|| events.resumed.notify_waiters());
    let mut outcome = Ok(());
    let run = async {
        STARTED.set(Some(Instant::now()));
        trace::begin_run();
        outcome = check.await;
        trace::end_run(outcome.is_err());
    };
    harness::block_on(&mut builder, clock, pin!(run));
    outcome
}
