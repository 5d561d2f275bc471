//! Three calls at once, of which one fails early.

#[path = "parts/shop.rs"]
mod shop;

use std::error::Error as StdError;
use std::time::Duration;

use ctxtree::Context;
use shop::call;
use tokio::time::Instant;

// ANCHOR: shown
async fn product_page(ctx: &Context) -> Result<String, Box<dyn StdError>> {
    let (ctx, _guard) = ctx.with_timeout(Duration::from_secs(2));
    let (stock, photos, reviews) = tokio::join!(
        ctx.run(call("stock")),
        ctx.run(call("photos")),
        ctx.run(call("reviews")),
    );
    Ok(format!("{}, {}, {}", stock??, photos??, reviews??))
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (request, _guard) = Context::background().with_timeout(Duration::from_secs(30));
    let start = Instant::now();
    let error = product_page(&request).await.unwrap_err();
    println!("{error} after {:?}", start.elapsed());
}
