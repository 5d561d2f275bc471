//! Three seconds of computing under a timeout of one, with a yield after each block.

use std::time::Duration;

use grader::stepped::spend;
use textbook::{Context, Error};
use tokio::time::{Instant, timeout};

async fn compress_block() {
    spend(Duration::from_millis(100)); // Computes for 100 ms. Does not wait.
}

// ANCHOR: shown
async fn compress_file() {
    for _ in 0..30 {
        compress_block().await;
        tokio::task::yield_now().await;
    }
}
// ANCHOR_END: shown

// ANCHOR: context
async fn compress_until_done(ctx: &Context) -> Result<(), Error> {
    for _ in 0..30 {
        ctx.check()?;
        compress_block().await;
        tokio::task::yield_now().await; // Lets the context's timer task run.
    }
    Ok(())
}
// ANCHOR_END: context

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let result = timeout(Duration::from_secs(1), compress_file()).await;
    let outcome = if result.is_ok() {
        "finished"
    } else {
        "timed out"
    };
    println!("{outcome} after {:?}", start.elapsed());

    let start = Instant::now();
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(1));
    let result = compress_until_done(&ctx).await;
    assert_eq!(result, Err(Error::DeadlineExceeded));
    assert!(start.elapsed() <= Duration::from_millis(1200));
}
