//! Ends a check that does not end itself. It lives in the check's own process, so it works
//! even when whoever started that process has been killed.

use std::thread;
use std::time::Duration;

use cpu_time::ProcessTime;

use crate::{Lesson, lesson};

const CPU_LIMIT: Duration = Duration::from_secs(3);
/// Counting ticks, not reading the clock, keeps a suspended laptop from failing a check.
const TICK: Duration = Duration::from_millis(100);

/// Blocks until the process has had `limit`, or all the processor time that it gets.
pub(crate) fn run_out(limit: Duration) -> Lesson {
    let mut busy = Duration::ZERO;
    let mut waited = Duration::ZERO;
    while busy < CPU_LIMIT && waited < limit {
        thread::sleep(TICK);
        waited += TICK;
        busy = ProcessTime::now().as_duration();
    }
    let seconds = waited.as_secs_f32();
    // A low bar, because a spinning thread gets a small share of a crowded machine.
    if busy > waited / 25 {
        lesson!(
            expected = "it finishes",
            got = "it was still using the processor after {seconds:.0}s, and was stopped",
            hint = "Is there an endless loop, or a future that wakes itself for ever?",
        )
    } else {
        lesson!(
            expected = "it finishes",
            got = "it was still blocked after {seconds:.0}s, and was stopped",
            hint = "Is there a deadlock, or a wait that nothing will end?",
        )
    }
}
