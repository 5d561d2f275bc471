//! One token stops the taking of new work, and another stops the work after a grace period.

use std::time::Duration;

use tokio::time::{interval, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

// ANCHOR: shown
async fn backup(stop_work: CancellationToken) {
    match stop_work.run_until_cancelled(sleep(secs(25))).await {
        Some(()) => println!("a backup finished"),
        None => println!("a backup was cancelled"),
    }
}

async fn run_backups(stop_taking: CancellationToken) {
    let (tracker, stop_work) = (TaskTracker::new(), CancellationToken::new());
    let mut every_10s = interval(secs(10));
    loop {
        tokio::select! {
            biased;
            () = stop_taking.cancelled() => break,
            _ = every_10s.tick() => {
                tracker.spawn(backup(stop_work.clone()));
            }
        }
    }
    tracker.close();
    let _ = timeout(secs(15), tracker.wait()).await; // the grace period
    stop_work.cancel();
    let _ = timeout(secs(1), tracker.wait()).await; // time to clean up
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let stop_taking = CancellationToken::new();
    tokio::join!(run_backups(stop_taking.clone()), async {
        sleep(secs(12)).await;
        stop_taking.cancel();
    });
}
