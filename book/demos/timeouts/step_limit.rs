//! Pings silent hosts, with a timeout for each and one deadline for all.

use std::future::pending;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

async fn ping(_host: &str) {
    pending().await
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let start = Instant::now();
    let deadline = start + Duration::from_secs(3);
    for host in ["a", "b", "c"] {
        if Instant::now() >= deadline {
            println!("{host}: skipped");
            continue;
        }
        let step_deadline = deadline.min(Instant::now() + Duration::from_secs(2));
        let outcome = match timeout_at(step_deadline, ping(host)).await {
            Ok(()) => "answered",
            Err(_) if Instant::now() >= deadline => "total time used up",
            Err(_) => "own limit reached",
        };
        println!("{host}: {outcome} at {:?}", start.elapsed());
    }
    // ANCHOR_END: shown
}
