//! A job waits for a printer only if the queue has a place, and only while it has time to print.

use std::time::Duration;

use ctxtree::Context;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep};

const NEEDS: Duration = Duration::from_millis(150);

// ANCHOR: turn
struct Office {
    printer: Semaphore,
    places: Semaphore,
}

/// Waits for the printer. `None` means that the queue was full.
async fn take_turn(office: &Office) -> Option<SemaphorePermit<'_>> {
    if let Ok(permit) = office.printer.try_acquire() {
        return Some(permit); // the printer is free, so no place is needed
    }
    let _place = office.places.try_acquire().ok()?;
    Some(office.printer.acquire().await.unwrap())
}
// ANCHOR_END: turn

// ANCHOR: shown
async fn print(ctx: &Context, office: &Office) -> &'static str {
    let budget = ctx.remaining().unwrap_or(Duration::MAX);
    let (waiting, _guard) = ctx.with_timeout(budget.saturating_sub(NEEDS));
    let turn = waiting.run(take_turn(office)).await;
    if ctx.is_done() {
        return "cancelled";
    }
    let _permit = match turn {
        Ok(Some(permit)) => permit,
        Ok(None) => return "refused (queue full)",
        Err(_) => return "refused (too late)",
    };
    match ctx.run(sleep(NEEDS)).await {
        Ok(()) => "printed",
        Err(_) => "cancelled",
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(500));
    let office = Office {
        printer: Semaphore::new(1),
        places: Semaphore::new(3),
    };
    let start = Instant::now();
    let job = async |number| {
        let result = print(&ctx, &office).await;
        println!(
            "job {number}: {result} at {} ms",
            start.elapsed().as_millis()
        );
    };
    tokio::join!(biased; job(1), job(2), job(3), job(4), job(5));
}
