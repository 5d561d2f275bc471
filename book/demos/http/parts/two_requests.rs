//! The two requests that are running at a shutdown.

use axum::{Router, routing::get};
use ctxtree::{Context, Error};
use tokio::time::sleep;

use crate::stage::{elapsed, secs};

// ANCHOR: handler
async fn work(ctx: Context, seconds: u64) -> Result<(), Error> {
    let result = ctx.run(sleep(secs(seconds))).await;
    println!("{:?}: the {seconds} s request ends: {result:?}", elapsed());
    result
}

pub fn routes() -> Router {
    Router::new()
        .route("/short", get(|ctx| work(ctx, 5)))
        .route("/long", get(|ctx| work(ctx, 40)))
}
// ANCHOR_END: handler
