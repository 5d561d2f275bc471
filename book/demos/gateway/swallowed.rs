//! An optional call whose every failure is forgiven.

#[path = "parts/shop.rs"]
mod shop;

use std::time::Duration;

use ctxtree::Context;
use shop::call;
use tokio::time::sleep;

// ANCHOR: shown
async fn product_page(ctx: &Context) -> Result<String, ctxtree::Error> {
    ctx.check()?;
    let (child, _guard) = ctx.with_timeout(Duration::from_secs(1));
    let page = match child.run(call("photos")).await {
        Ok(Ok(photos)) => format!("a page with {photos}"),
        _ => "a bare page".to_owned(),
    };
    Ok(page)
}

async fn handle(ctx: &Context) {
    match product_page(ctx).await {
        Ok(page) => println!("cached {page}"),
        Err(error) => println!("cached nothing: {error}"),
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (request, guard) = Context::background().with_cancel();
    tokio::join!(handle(&request), async {
        sleep(Duration::from_millis(100)).await;
        guard.cancel();
    });
}
