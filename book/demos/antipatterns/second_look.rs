//! Ten requests queue for one encoder, with and without a check after the wait.

use std::sync::Arc;
use std::time::Duration;

use ctxtree::Context;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

async fn record(lane: &'static str, checks_again: bool) {
    let (start, encoder) = (Instant::now(), Arc::new(Semaphore::new(1)));
    let mut requests = JoinSet::new();
    for _ in 0..10 {
        let encoder = encoder.clone();
        requests.spawn(async move {
            let limit = Duration::from_millis(2500);
            let (ctx, _guard) = Context::background().with_timeout(limit);
            let _turn = encoder.acquire().await.unwrap();
            if checks_again && ctx.is_done() {
                return;
            }
            let from = start.elapsed().as_millis();
            sleep(Duration::from_secs(1)).await;
            let to = start.elapsed().as_millis();
            let note = if ctx.is_done() {
                "late | bad"
            } else {
                "ok | live"
            };
            println!("{lane} | {from} | {to} | {note}");
        });
    }
    requests.join_all().await;
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    record("one check", false).await;
    record("two checks", true).await;
}
