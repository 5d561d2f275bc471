//! Counts the failures of a search index, and leaves out the clients who left.

use std::error::Error as StdError;
use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::sleep;

/// The index answers every search in 200 ms.
async fn search(ctx: &Context) -> Result<(), Error> {
    ctx.run(sleep(Duration::from_millis(200))).await
}

// ANCHOR: shown
fn request_stopped_it(ctx: &Context, error: &(dyn StdError + 'static)) -> bool {
    match ctx.check() {
        Ok(()) => false,
        Err(request_error) => Error::find(error) == Some(request_error),
    }
}

async fn handle(ctx: &Context, index_failures: &mut u32) {
    let Err(error) = search(ctx).await else {
        return;
    };
    if !request_stopped_it(ctx, &error) {
        *index_failures += 1;
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let mut index_failures = 0;
    for client in 0..100 {
        let (ctx, guard) = Context::background().with_cancel();
        let patience = if client % 10 < 3 { 50 } else { 1000 };
        let leave = async {
            sleep(Duration::from_millis(patience)).await;
            guard.cancel();
        };
        tokio::join!(handle(&ctx, &mut index_failures), leave);
    }
    println!("{index_failures} index failures");
}
