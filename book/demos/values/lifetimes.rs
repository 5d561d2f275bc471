//! Records a call to a server that stalls for 8 s, under four contexts made from one request.

use std::time::Duration;

use textbook::Context;
use tokio::time::{Instant, sleep};

struct TraceId;

async fn record(lane: &str, derive: fn(&Context) -> Context, limit: Option<Duration>) {
    let start = Instant::now();
    let (request, guard) = Context::background().with_value(TraceId).with_cancel();
    let (ctx, _limit) = derive(&request).with_timeout(limit.unwrap_or(Duration::MAX));
    let respond = async move {
        sleep(Duration::from_millis(1500)).await;
        drop(guard);
    };
    let call = async {
        let result = ctx.run(sleep(Duration::from_secs(8))).await;
        (result, start.elapsed().as_millis())
    };
    let ((), (result, to)) = tokio::join!(respond, call);
    let note = ctx.value::<TraceId>().map_or("no trace id", |_| "trace id");
    let tone = if result.is_err() { "done" } else { "bad" };
    println!("{lane} | 0 | {to} | {note} | {tone}");
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let limit = Some(Duration::from_secs(5));
    record("request", Context::clone, None).await;
    record("a fresh root", |_| Context::background(), None).await;
    record("detached", Context::without_cancel, None).await;
    record("detached, 5 s", Context::without_cancel, limit).await;
}
