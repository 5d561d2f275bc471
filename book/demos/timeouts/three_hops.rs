//! A limit of two seconds, applied to each of three calls.

use std::time::Duration;

use tokio::time::error::Elapsed;
use tokio::time::{Instant, sleep, timeout};

// ANCHOR: shown
const LIMIT: Duration = Duration::from_secs(2);

async fn call(_service: &str) {
    sleep(Duration::from_millis(1500)).await;
}

/// Gives up after `LIMIT`.
async fn check_out() -> Result<(), Elapsed> {
    timeout(LIMIT, call("stock")).await?;
    timeout(LIMIT, call("payment")).await?;
    timeout(LIMIT, call("shipping")).await?;
    Ok(())
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let outcome = match check_out().await {
        Ok(()) => "succeeded",
        Err(_) => "gave up",
    };
    println!("{outcome} after {:?}", start.elapsed());
}
// ANCHOR_END: shown
