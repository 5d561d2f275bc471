//! A handler that sorts failures, above a layer that adds detail to them.

use std::error::Error as StdError;
use std::time::Duration;

use textbook::{Context, Error};
use tokio::time::sleep;

// ANCHOR: shown
type AnyError = Box<dyn StdError + Send + Sync>;

async fn load_user(ctx: &Context) -> Result<(), AnyError> {
    let query = sleep(Duration::from_secs(5));
    let result = ctx.run(query).await;
    result.map_err(|error| format!("loading user 7: {error}").into())
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let root = Context::background();
    let (ctx, _guard) = root.with_timeout(Duration::from_secs(1));
    let error = load_user(&ctx).await.unwrap_err();
    let status = match error.downcast_ref::<Error>() {
        Some(Error::Canceled) => 499,
        Some(Error::DeadlineExceeded) => 504,
        None => 500,
    };
    println!("status {status}: {error}");
}
// ANCHOR_END: shown
