//! Records one connection's work, when requests come faster than it can serve them.

use std::sync::Arc;
use std::time::Duration;

use ctxtree::Context;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

const BUDGET: Duration = Duration::from_millis(500);
const QUERY: Duration = Duration::from_millis(150);
const GAP: Duration = Duration::from_millis(90);

async fn record(lane: &'static str, longest_wait: Duration) {
    let (pool, start) = (Arc::new(Semaphore::new(1)), Instant::now());
    let mut requests = JoinSet::new();
    for _ in 0..12 {
        let pool = pool.clone();
        requests.spawn(async move {
            let (ctx, _guard) = Context::background().with_timeout(BUDGET);
            let Ok(_connection) = timeout(longest_wait, pool.acquire()).await else {
                return;
            };
            let from = start.elapsed().as_millis();
            let outcome = match ctx.run(sleep(QUERY)).await {
                Ok(()) => "ok | live",
                Err(_) => "cut | bad",
            };
            let to = start.elapsed().as_millis();
            println!("{lane} | {from} | {to} | {outcome}");
        });
        sleep(GAP).await;
    }
    requests.join_all().await;
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    record("deadline", BUDGET).await;
    record("refusing", BUDGET - QUERY - Duration::from_millis(1)).await;
}
