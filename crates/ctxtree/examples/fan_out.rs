//! Builds a page from three back ends at once, within one budget. Two are required,
//! and one is left out if it is slow.
//!
//! `cargo run -p ctxtree --example fan_out`

use std::time::Duration;

use anyhow::Context as _;
use ctxtree::{Context, Error};

struct RequestId(u64);

/// Stands in for a call to another service.
async fn fetch(ctx: &Context, source: &str, takes_ms: u64) -> anyhow::Result<String> {
    let call = ctx.sleep(Duration::from_millis(takes_ms));
    if let Err(cause) = call.with_cause().await {
        if let Some(id) = ctx.value::<RequestId>() {
            eprintln!("request {}: gave up on {source}: {cause}", id.0);
        }
        return Err(cause).with_context(|| format!("fetching {source}"));
    }
    Ok(source.to_owned())
}

async fn page(ctx: &Context) -> anyhow::Result<Vec<String>> {
    let mut scope = ctx.scope();
    scope.spawn(|ctx| async move { fetch(&ctx, "profile", 20).await.map(Some) });
    scope.spawn(|ctx| async move { fetch(&ctx, "orders", 200).await.map(Some) });
    scope.spawn(|ctx| async move {
        let (ctx, _guard) = ctx.with_timeout_cause(Duration::from_millis(50), "it is optional");
        Ok(fetch(&ctx, "offers", 5000).await.ok())
    });
    Ok(scope.with_cause().await?.into_iter().flatten().collect())
}

#[tokio::main]
async fn main() {
    for (id, budget_ms) in [(1, 1000), (2, 100)] {
        let request = Context::background().with_value(RequestId(id));
        let budget = Duration::from_millis(budget_ms);
        let (ctx, _guard) = request.with_timeout_cause(budget, "the request's budget ran out");
        match page(&ctx).await {
            Ok(parts) => println!("request {id}: {parts:?}"),
            Err(error) if Error::find(&*error) == Some(Error::DeadlineExceeded) => {
                println!("request {id} timed out: {error:#}");
            }
            Err(error) => println!("request {id} failed: {error:#}"),
        }
    }
}
