//! The implementations for `testing/missed_beats`.

use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::{Instant, sleep, sleep_until};

use crate::{TICK, chosen, is};

const PERIOD: Duration = Duration::from_secs(10);

/// Sends the current time on `beats`, every 10 s.
pub fn heartbeat(beats: UnboundedSender<Instant>) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        if is("a_late_first_beat") {
            sleep(TICK).await;
        }
        let mut due = Instant::now();
        let (mut turns, mut has_stalled) = (0, false);
        loop {
            let now = Instant::now();
            let missed = if now > due {
                1 + (now - due).div_duration_f64(PERIOD) as u32
            } else {
                0
            };
            if missed > 0 && is("a_late_beat_after_a_stall") {
                sleep(TICK).await;
            }
            let copies = match (chosen(), missed) {
                ("a_burst", 3..) | ("a_burst_of_two", 2) => missed,
                ("two_beats_after_a_short_stall", 1) => 2,
                ("no_beat_after_a_short_stall", 1) | ("no_beat_after_a_long_stall", 2..) => 0,
                _ => 1,
            };
            for _ in 0..copies {
                if beats.send(Instant::now()).is_err() {
                    return;
                }
            }
            due = match (chosen(), missed) {
                ("the_old_schedule", 1..) => due + PERIOD * missed,
                ("an_early_next_beat", 1..) => now + Duration::from_secs(1),
                ("a_stop_after_a_stall", 1..) => return,
                ("a_long_gap_after_a_stall", 1..) => now + PERIOD + TICK,
                ("a_faster_pace_after_a_stall", 0) if has_stalled => now + PERIOD - TICK,
                ("a_slower_pace_after_a_stall", 0) if has_stalled => now + PERIOD + TICK,
                ("a_short_period", 0) if !has_stalled => now + PERIOD - TICK,
                ("a_long_period", 0) if !has_stalled => now + PERIOD + TICK,
                ("a_period_that_grows", 0) if !has_stalled => now + PERIOD + TICK * turns,
                ("a_period_that_grows_after_a_stall", 0) if has_stalled => {
                    now + PERIOD + TICK * (turns - 1)
                }
                _ => now + PERIOD,
            };
            turns = if missed > 0 { 1 } else { turns + 1 };
            has_stalled |= missed > 0;
            sleep_until(due).await;
        }
    })
}
