//! Tests a worker that stops when its token is cancelled.

#[path = "parts/runner.rs"]
mod runner;

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

// ANCHOR: shown
async fn work(token: CancellationToken) {
    let job = sleep(Duration::from_secs(3600));
    token.run_until_cancelled(job).await;
}

// In a test file, put #[tokio::test(start_paused = true)] here.
async fn it_stops_at_the_limit() {
    let (start, token) = (Instant::now(), CancellationToken::new());
    let worker = tokio::spawn(work(token.clone()));
    sleep(Duration::from_secs(30)).await;
    token.cancel();
    worker.await.unwrap();
    assert_eq!(start.elapsed(), Duration::from_secs(30));
    assert_eq!(Handle::current().metrics().num_alive_tasks(), 0);
}
// ANCHOR_END: shown

fn main() {
    runner::run("it_stops_at_the_limit", it_stops_at_the_limit());
}
