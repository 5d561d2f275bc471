//! A receipt that outlives its request, keeps its trace id, and has a timeout of its own.

use std::time::Duration;

use textbook::Context;
use tokio::time::sleep;

struct TraceId(&'static str);

async fn send_receipt(ctx: Context) {
    let result = ctx.run(sleep(Duration::from_millis(200))).await;
    let trace = ctx.value::<TraceId>().map_or("none", |id| id.0);
    println!("{result:?} in trace {trace}");
}

// ANCHOR: shown
async fn handler(ctx: &Context) -> &'static str {
    let detached = ctx.without_cancel();
    tokio::spawn(async move {
        let (ctx, _guard) = detached.with_timeout(Duration::from_secs(5));
        send_receipt(ctx).await;
    });
    "200 OK"
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (ctx, guard) = Context::background().with_timeout(Duration::from_secs(30));
    println!("{}", handler(&ctx.with_value(TraceId("7f3a"))).await);
    drop(guard);
    sleep(Duration::from_secs(1)).await;
}
