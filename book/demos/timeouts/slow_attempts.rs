//! Gives each attempt a limit of its own, and asks the parent whether to try again.

use std::future::pending;
use std::time::Duration;

use textbook::{Context, Error};
use tokio::time::{Instant, sleep};

async fn ping() {
    pending().await
}

// ANCHOR: shown
/// Returns whether the server answered in time.
async fn wait_for_server(ctx: &Context) -> Result<bool, Error> {
    let pause = Duration::from_secs(1);
    loop {
        // 1. Run the attempt under a new child.
        let (child, guard) = ctx.with_timeout(Duration::from_secs(2));
        let result = child.run(ping()).await;
        drop(guard);
        if result.is_ok() {
            return Ok(true);
        }

        // 2. Check the parent.
        ctx.check()?;
        println!("this attempt was slow: {result:?}");

        // 3. Give up if no attempt can follow.
        let pause_ends = Instant::now() + pause;
        if ctx.deadline().is_some_and(|at| pause_ends >= at) {
            return Ok(false);
        }

        // 4. Pause under the parent.
        ctx.run(sleep(pause)).await?;
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(7));
    let result = wait_for_server(&ctx).await;
    println!("stopped at {:?}: {result:?}", start.elapsed());
}
// ANCHOR_END: shown
