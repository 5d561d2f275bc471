//! A loop that waits for a payment that comes late.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::{Instant, sleep};

fn is_paid(due: Instant) -> bool {
    Instant::now() >= due
}

// ctxvet: allow(unchecked-loop) the page shows this mistake
// ANCHOR: shown
async fn await_payment(ctx: &Context, due: Instant) -> Result<(), Error> {
    ctx.check()?;
    while !is_paid(due) {
        sleep(Duration::from_secs(4)).await;
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let limit = Duration::from_secs(5);
    let (ctx, _guard) = Context::background().with_timeout(limit);

    let due = start + Duration::from_secs(20);
    let result = await_payment(&ctx, due).await;
    println!("{result:?} after {:?}", start.elapsed());
}
// ANCHOR_END: shown
