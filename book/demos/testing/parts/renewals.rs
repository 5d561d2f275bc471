//! Records when a task renews a lease.

use std::time::Duration;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{Instant, Interval, advance, sleep};

// ANCHOR: renew
async fn keep_renewing(mut every_5s: Interval, log: UnboundedSender<Instant>) {
    loop {
        every_5s.tick().await;
        _ = log.send(Instant::now()); // One renewal.
    }
}
// ANCHOR_END: renew

/// The seconds at which the lease is renewed, with a stall from 1 s to `stall_end` seconds.
// ANCHOR: shown
pub async fn renewals(every_5s: Interval, stall_end: u64) -> Vec<u64> {
    let start = Instant::now();
    let (log, mut times) = unbounded_channel();
    tokio::spawn(keep_renewing(every_5s, log));

    sleep(Duration::from_secs(1)).await; // 1. Let the task start.
    advance(Duration::from_secs(stall_end - 1)).await; // 2. Stall.
    sleep(Duration::from_secs(11)).await; // 3. Wait for two more renewals.

    // 4. Read the log. `try_recv` does not wait.
    let mut seconds = Vec::new();
    while let Ok(time) = times.try_recv() {
        seconds.push((time - start).as_secs());
    }
    seconds
}
// ANCHOR_END: shown
