//! The same three calls under one deadline.

use std::time::Duration;

use tokio::time::error::Elapsed;
use tokio::time::{Instant, sleep, timeout_at};

const LIMIT: Duration = Duration::from_secs(2);

async fn call(_service: &str) {
    sleep(Duration::from_millis(1500)).await;
}

// ANCHOR: shown
async fn check_out(deadline: Instant) -> Result<(), Elapsed> {
    timeout_at(deadline, call("stock")).await?;
    timeout_at(deadline, call("payment")).await?;
    timeout_at(deadline, call("shipping")).await?;
    Ok(())
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let outcome = match check_out(start + LIMIT).await {
        Ok(()) => "succeeded",
        Err(_) => "gave up",
    };
    println!("{outcome} after {:?}", start.elapsed());
}
// ANCHOR_END: shown
