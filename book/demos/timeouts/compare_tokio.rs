//! A query asks for three seconds, inside a request that has one.

use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

// ANCHOR: shown
#[derive(Debug)]
enum Stop {
    Canceled,
    TimedOut,
}

async fn query(token: &CancellationToken, deadline: Instant) -> Result<(), Stop> {
    let deadline = deadline.min(Instant::now() + Duration::from_secs(3));

    println!("left: {:?}", deadline - Instant::now());
    tokio::select! {
        biased;
        () = token.cancelled() => Err(Stop::Canceled),
        () = sleep_until(deadline) => Err(Stop::TimedOut),
        () = sleep(Duration::from_secs(3600)) => Ok(()), // the database
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let token = CancellationToken::new();
    let deadline = Instant::now() + Duration::from_secs(1);
    println!("{:?}", query(&token, deadline).await);
    println!("token cancelled: {}", token.is_cancelled());
}
// ANCHOR_END: shown
