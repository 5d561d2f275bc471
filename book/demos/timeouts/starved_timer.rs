//! Asks a context whether it is done, two seconds after its deadline.

use std::time::Duration;

use grader::stepped::spend;
use textbook::{Context, Error};
use tokio::time::{Instant, sleep};

// ANCHOR: clock
fn compress_until_deadline(ctx: &Context) -> Result<(), Error> {
    for _ in 0..30 {
        if ctx.deadline().is_some_and(|at| at <= Instant::now()) {
            return Err(Error::DeadlineExceeded);
        }
        spend(Duration::from_millis(100)); // Compresses one block.
    }
    Ok(())
}
// ANCHOR_END: clock

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let root = Context::background();
    let (ctx, _guard) = root.with_timeout(Duration::from_secs(1));

    spend(Duration::from_secs(3));
    let late = ctx.deadline().is_some_and(|at| at <= Instant::now());
    println!("late: {late}, done: {}", ctx.is_done());

    sleep(Duration::from_millis(1)).await;
    println!("after a wait: {:?}", ctx.check());
    // ANCHOR_END: shown

    // ANCHOR: clock_call
    let start = Instant::now();
    let (ctx, _guard) = root.with_timeout(Duration::from_secs(1));
    assert_eq!(compress_until_deadline(&ctx), Err(Error::DeadlineExceeded));
    assert_eq!(start.elapsed(), Duration::from_secs(1));
    // ANCHOR_END: clock_call
}
