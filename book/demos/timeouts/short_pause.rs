//! Waits for an export. A cancel ends a pause, and a pause that would reach the deadline is not begun.

use std::time::Duration;

use textbook::{Context, Error};
use tokio::time::{Instant, sleep};

async fn export_is_ready() -> bool {
    false
}

// ANCHOR: shown
/// Returns whether the export became ready in time.
async fn wait_for_export(ctx: &Context) -> Result<bool, Error> {
    let mut pause = Duration::from_secs(1);
    while !ctx.run(export_is_ready()).await? {
        let pause_ends = Instant::now() + pause;
        if ctx.deadline().is_some_and(|at| pause_ends >= at) {
            return Ok(false);
        }
        ctx.run(sleep(pause)).await?;
        pause *= 2;
    }
    Ok(true)
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let (ctx, guard) = Context::background().with_cancel();
    tokio::spawn(async move {
        sleep(Duration::from_secs(8)).await;
        guard.cancel();
    });
    let result = wait_for_export(&ctx).await;
    println!("cancelled at 8s: {result:?} at {:?}", start.elapsed());

    let start = Instant::now();
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(10));
    let result = wait_for_export(&ctx).await;
    println!("deadline at 10s: {result:?} at {:?}", start.elapsed());
}
