//! A helper that starts a tree of its own.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::{Instant, sleep};

// ANCHOR: shown
/// Today the map service needs 8 s.
async fn ask_map_service(ctx: &Context) -> Result<(), Error> {
    ctx.run(sleep(Duration::from_secs(8))).await
}

async fn geocode() -> Result<(), Error> {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(5));
    ask_map_service(&ctx).await
}

async fn handle(ctx: &Context) -> Result<(), Error> {
    ctx.check()?;
    geocode().await
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(1));
    let result = handle(&ctx).await;
    println!("{result:?} after {:?}", start.elapsed());
}
// ANCHOR_END: shown
