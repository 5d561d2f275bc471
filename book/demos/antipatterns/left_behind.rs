//! A task that is given a context, but not its guard.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

// ANCHOR: shown
/// The backup needs 3 s, and may have 10 s.
fn start_backup(ctx: &Context) -> JoinHandle<Result<(), Error>> {
    let (ctx, _guard) = ctx.with_timeout(Duration::from_secs(10));
    tokio::spawn(async move { ctx.run(sleep(Duration::from_secs(3))).await })
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (root, start) = (Context::background(), Instant::now());
    let result = start_backup(&root).await.unwrap();
    println!("{result:?} after {:?}", start.elapsed());
}
// ANCHOR_END: shown
