//! An optional context, and a caller that had none to give.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::{Instant, sleep};

// ctxvet: allow(context-not-first) the page shows this mistake
// ctxvet: allow(optional-context) the page shows this mistake
// ANCHOR: shown
async fn resolve(_host: &str, ctx: Option<&Context>) -> Result<(), Error> {
    let lookup = sleep(Duration::from_secs(30));
    ctx.unwrap_or(&Context::background()).run(lookup).await
}

async fn connect(host: &str) -> Result<(), Error> {
    resolve(host, None).await
}

async fn handle(ctx: &Context) -> Result<(), Error> {
    connect("billing").await?;
    resolve("search", Some(ctx)).await
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let limit = Duration::from_secs(2);
    let (ctx, _guard) = Context::background().with_timeout(limit);
    let result = handle(&ctx).await;
    println!("{result:?} after {:?}", start.elapsed());
}
// ANCHOR_END: shown
