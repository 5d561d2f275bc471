//! A job waits for a printer only while it still has time to print.

use std::time::Duration;

use ctxtree::Context;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

// ANCHOR: shown
const NEEDS: Duration = Duration::from_millis(150);

async fn print(ctx: &Context, printer: &Semaphore) -> &'static str {
    let budget = ctx.remaining().unwrap_or(Duration::MAX);
    let (waiting, _guard) = ctx.with_timeout(budget.saturating_sub(NEEDS));
    let turn = waiting.run(printer.acquire()).await;
    if ctx.is_done() {
        return "cancelled";
    }
    let Ok(Ok(_permit)) = turn else {
        return "refused (too late)";
    };
    // The work runs under `ctx`, and may use the whole budget.
    match ctx.run(sleep(NEEDS)).await {
        Ok(()) => "printed",
        Err(_) => "cancelled",
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(500));
    let (printer, start) = (Semaphore::new(1), Instant::now());
    let job = async |number| {
        let result = print(&ctx, &printer).await;
        println!(
            "job {number}: {result} at {} ms",
            start.elapsed().as_millis()
        );
    };
    tokio::join!(biased; job(1), job(2), job(3), job(4));
}
