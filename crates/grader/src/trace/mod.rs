//! Shows the learner where their code waited, and when the cancel or the deadline came.
//!
//! A normal run only notes that there is something to show. If it fails, `cargo course` builds the
//! program with line tables and runs that check again with `GRADER_EXPLAIN=1`, which records it.
//!
//! The check's own future is followed, and so is each that it gives to this crate. A task from
//! `tokio::spawn` is not. A check calls [`cancel`] and [`deadline_in`] for what it does to a
//! context or a channel, which nothing here could see.

mod answer;
mod story;

use std::cell::RefCell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;
use std::{env, fmt};

use canceltest::harness::Trace;
use tokio::time::Instant;

use answer::Whereabouts;
pub(crate) use story::Kind;
use story::{Entry, Happening, Story};

/// Past these, entries in the middle are forgotten, since each takes a millisecond to look up.
const MOST_POLLS_OF_ONE: usize = 40;
const MOST_ENTRIES: usize = 400;

static EXPLAINING: LazyLock<bool> =
    LazyLock::new(|| env::var_os("GRADER_EXPLAIN").is_some_and(|value| value == "1"));

thread_local! {
    static LOG: RefCell<Log> = RefCell::default();
}

/// The run that is under way on this thread, or the last one if it failed.
#[derive(Default)]
struct Log {
    /// When the scene began. `None` once the run is over.
    began: Option<Instant>,
    lasted: Duration,
    was_interrupted: bool,
    is_out_of_sight: bool,
    entries: Vec<Entry<Option<Trace>>>,
}

impl Log {
    fn add(&mut self, entry: Entry<Option<Trace>>) {
        let polls = (0..self.entries.len()).filter(|&at| self.entries[at].polled().is_some());
        let own = polls
            .clone()
            .filter(|&at| self.entries[at].polled() == entry.polled());
        let middle = if own.clone().count() == MOST_POLLS_OF_ONE {
            own.clone().nth(MOST_POLLS_OF_ONE / 2)
        } else if self.entries.len() == MOST_ENTRIES {
            Some(
                polls
                    .clone()
                    .nth(MOST_ENTRIES / 2)
                    .unwrap_or(MOST_ENTRIES / 2),
            )
        } else {
            None
        };
        if let Some(middle) = middle {
            self.entries.remove(middle);
        }
        self.entries.push(entry);
    }
}

/// Notes that the check is cancelling the learner's work now: "the context was cancelled".
/// Call it just before the cancel.
pub fn cancel(text: &str) {
    let label = format_args!("waiting here when {text}");
    interrupt(None, Duration::ZERO, Kind::Cancel, &text, &label);
}

/// Notes that the learner's work has a deadline, which is `time` from now.
pub fn deadline_in(time: Duration) {
    let label = "waiting here when the deadline passed";
    interrupt(None, time, Kind::Deadline, &"the deadline passed", &label);
}

/// Notes that the answer runs only in tasks from `tokio::spawn`, as a server's handler does, so
/// that nobody waits for an explaining run that can show nothing.
pub fn out_of_sight() {
    LOG.with_borrow_mut(|log| log.is_out_of_sight = true);
}

/// Notes that nothing can run any more.
pub(crate) fn stuck() {
    note(Duration::ZERO, true, || Happening::Stuck);
}

fn interrupt(
    future: Option<Followed>,
    delay: Duration,
    kind: Kind,
    text: &dyn fmt::Display,
    label: &dyn fmt::Display,
) {
    note(delay, delay.is_zero(), || Happening::Interrupted {
        future,
        kind,
        text: text.to_string(),
        label: label.to_string(),
    });
}

fn note(delay: Duration, interrupts: bool, what: impl FnOnce() -> Happening<Option<Trace>>) {
    LOG.with_borrow_mut(|log| {
        let Some(began) = log.began else { return };
        log.was_interrupted |= interrupts;
        if *EXPLAINING {
            let (at, what) = (began.elapsed().saturating_add(delay), what());
            log.add(Entry { at, what });
        }
    });
}

/// A future whose waits are recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Followed(usize);

impl Followed {
    pub fn new() -> Followed {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Followed(COUNT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn poll(
        self,
        cx: &mut Context,
        future: &mut dyn FnMut(&mut Context) -> Poll<()>,
    ) -> Poll<()> {
        if !*EXPLAINING || LOG.with_borrow(|log| log.began.is_none()) {
            return future(cx);
        }
        let (poll, trace) = Trace::capture(cx, future);
        let waits = poll.is_pending().then_some(trace);
        note(Duration::ZERO, false, || Happening::Polled(self, waits));
        poll
    }

    /// Notes that the check gave it up. The `label` is for the line at which it was waiting.
    pub fn dropped(self, kind: Kind, text: &dyn fmt::Display, label: &dyn fmt::Display) {
        interrupt(Some(self), Duration::ZERO, kind, text, label);
    }

    pub fn cancelled(self) {
        let label = "cancelled while waiting here";
        self.dropped(Kind::Cancel, &"the future was dropped", &label);
    }
}

pub(crate) fn begin_run() {
    LOG.set(Log {
        began: Some(Instant::now()),
        ..Log::default()
    });
}

/// A lesson is about its last scene, and so is its trace.
pub(crate) fn begin_scene() {
    LOG.with_borrow_mut(|log| {
        if let Some(began) = &mut log.began {
            *began = Instant::now();
            log.was_interrupted = false;
            log.entries.clear();
        }
    });
}

pub(crate) fn end_run(has_failed: bool) {
    LOG.with_borrow_mut(|log| match log.began.take() {
        Some(began) if has_failed => log.lasted = began.elapsed(),
        _ => *log = Log::default(),
    });
}

/// The report's records about the run that failed on this thread.
pub(crate) fn records() -> Vec<(&'static str, String)> {
    // A panic ends the check in the middle of a run, and names its own line.
    let over = LOG.try_with(|log| {
        log.try_borrow_mut()
            .map(|mut log| std::mem::take(&mut *log))
    });
    let Ok(Ok(log @ Log { began: None, .. })) = over else {
        return Vec::new();
    };
    if log.is_out_of_sight || (!log.was_interrupted && log.lasted.is_zero()) {
        return Vec::new();
    }
    let story = Story::of(log.entries, log.lasted, Whereabouts::of);
    let records = [
        ("traceable", Some(String::new())),
        ("at", story.at()),
        ("trace", story.trace()),
    ];
    let known = |(key, value): (_, Option<_>)| Some((key, value?));
    records.into_iter().filter_map(known).collect()
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use tokio::time::sleep;

    use super::*;
    use crate::cancel::at_every_wait;
    use crate::time::{secs, virtual_time_once};
    use crate::{Outcome, fail, scene};

    fn wrong() -> Outcome {
        fail!(expected = "", got = "", hint = "")
    }

    fn is_traceable(_: Outcome) -> bool {
        records().iter().any(|(key, _)| *key == "traceable")
    }

    fn after(story: impl Future) -> bool {
        is_traceable(virtual_time_once(async {
            story.await;
            wrong()
        }))
    }

    #[test]
    fn a_failure_is_traceable_after_a_wait_a_cancel_or_a_hang() {
        assert!(after(async { sleep(secs(1)).await }));
        assert!(after(async { cancel("it was cancelled") }));
        assert!(after(pending::<()>()));
        assert!(is_traceable(at_every_wait(async |cut| {
            cut.run(tokio::task::yield_now())
                .await
                .map_or_else(wrong, Ok)
        })));
    }

    #[test]
    fn no_other_failure_costs_a_second_compile() {
        assert!(!after(async { deadline_in(secs(1)) }));
        assert!(!after(async {
            sleep(secs(1)).await;
            scene("Something else happened.");
        }));
        assert!(!after(async {
            out_of_sight();
            scene("A server answered.");
            sleep(secs(1)).await;
        }));
        assert!(!is_traceable(virtual_time_once(async {
            sleep(secs(1)).await;
            Ok(())
        })));
    }

    #[test]
    fn a_busy_future_does_not_crowd_out_a_quiet_one() {
        let mut log = Log::default();
        for poll in 0..1000 {
            let what = Happening::Polled(Followed(usize::from(poll == 500)), None);
            log.add(Entry {
                at: secs(poll),
                what,
            });
        }
        assert_eq!(log.entries.len(), MOST_POLLS_OF_ONE + 1);
        for poll in [0, 500, 999] {
            assert!(log.entries.iter().any(|entry| entry.at == secs(poll)));
        }
    }
}
