//! Records calls to two services, of which one is told the budget of its caller.

use std::time::Duration;

use textbook::Context;
use tokio::time::{Instant, sleep};

const NETWORK: Duration = Duration::from_millis(50);
const CALLER_LIMIT: Duration = Duration::from_secs(1);
const SERVER_LIMIT: Duration = Duration::from_secs(30);

/// A task stands for a process: it shares no context with its caller.
async fn service(lane: String, start: Instant, header: Option<Duration>) {
    sleep(NETWORK).await;
    let from = start.elapsed().as_millis();
    let (ctx, _guard) = Context::background().with_timeout(header.unwrap_or(SERVER_LIMIT));
    let _ = ctx.run(sleep(Duration::from_secs(3))).await;
    let (left, to) = (CALLER_LIMIT.as_millis(), start.elapsed().as_millis());
    println!("{lane} | {from} | {left} | wanted | live");
    println!("{lane} | {left} | {to} | wasted | bad");
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let deadline = start + CALLER_LIMIT;
    let (ctx, _guard) = Context::background().with_deadline(deadline);
    sleep(Duration::from_millis(300)).await;

    let budget = deadline - Instant::now();
    let untold = tokio::spawn(service("not told".into(), start, None));
    let told = tokio::spawn(service(format!("told {budget:?}"), start, Some(budget)));
    ctx.done().await;
    println!(
        "caller | 0 | {} | waits | live",
        start.elapsed().as_millis()
    );
    untold.await.expect("it does not panic");
    told.await.expect("it does not panic");
}
