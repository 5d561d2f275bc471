//! A silent service and a fallback of 100 ms, with and without a reserve.

use std::future::pending;
use std::time::Duration;

use ctxtree::Context;
use tokio::time::{Instant, sleep};

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

async fn record(lane: &str, budget: Duration, reserve: Duration) {
    let start = Instant::now();
    let (request, _guard) = Context::background().with_timeout(budget);
    let (share, _share_guard) = request.with_deadline(start + budget - reserve);
    let (call, _call_guard) = share.with_timeout(ms(2000));
    let _ = call.run(pending::<()>()).await;
    let given_up = start.elapsed().as_millis();
    let served = request.run(sleep(ms(100))).await.is_ok();
    let end = start.elapsed().as_millis();
    if served {
        println!("{lane} | 0 | {given_up} | call | done");
        println!("{lane} | {given_up} | {end} | fallback | live");
    } else {
        println!("{lane} | 0 | {end} | call, then 504 | bad");
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    record("no reserve", ms(1500), ms(0)).await;
    record("reserve", ms(1500), ms(500)).await;
}
