//! Tests a worker that stops at its context's deadline.

#[path = "parts/runner.rs"]
mod runner;

use std::time::Duration;

use ctxtree::Context;
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};

// ANCHOR: shown
async fn work(ctx: Context) {
    _ = ctx.run(sleep(Duration::from_secs(3600))).await;
}

// In a test file, put #[tokio::test(start_paused = true)] here.
async fn it_stops_at_the_limit() {
    let start = Instant::now();
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(30));
    tokio::spawn(work(ctx)).await.unwrap();
    assert_eq!(start.elapsed(), Duration::from_secs(30));
    assert_eq!(Handle::current().metrics().num_alive_tasks(), 0);
}
// ANCHOR_END: shown

fn main() {
    runner::run("it_stops_at_the_limit", it_stops_at_the_limit());
}
