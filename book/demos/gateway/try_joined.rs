//! A required source and an optional one, each under a child context of its own.

#[path = "parts/shop.rs"]
mod shop;

use std::error::Error as StdError;
use std::time::Duration;

use ctxtree::Context;
use shop::call;
use tokio::time::Instant;

// ANCHOR: shown
type Outcome<T> = Result<T, Box<dyn StdError>>;

async fn required(ctx: &Context, service: &'static str) -> Outcome<&'static str> {
    let (child, _guard) = ctx.with_timeout(Duration::from_secs(2));
    let answer = child.run(call(service)).await;
    ctx.check()?; // if the request is done, that is the result
    Ok(answer??)
}

async fn optional(ctx: &Context, service: &'static str) -> Outcome<Option<&'static str>> {
    let (child, _guard) = ctx.with_timeout(Duration::from_millis(450));
    let answer = child.run(call(service)).await;
    ctx.check()?;
    match answer {
        Ok(Ok(part)) => Ok(Some(part)),
        _ => Ok(None), // the service failed, or its 450 ms have passed
    }
}

async fn page(ctx: &Context, main: &'static str, extra: &'static str) -> Outcome<String> {
    let (main, extra) = tokio::try_join!(required(ctx, main), optional(ctx, extra))?;
    Ok(format!("{main} and {extra:?}"))
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for (case, main, extra, millis) in [
        ("both sources answer", "prices", "photos", 30_000),
        ("the required source fails", "stock", "photos", 30_000),
        ("the optional source hangs", "prices", "reviews", 30_000),
        ("the request has only 100 ms", "prices", "photos", 100),
    ] {
        let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(millis));
        let start = Instant::now();
        let result = page(&ctx, main, extra).await;
        let text = result.unwrap_or_else(|error| format!("error: {error}"));
        println!("{case}: {text}, after {:?}", start.elapsed());
    }
}
