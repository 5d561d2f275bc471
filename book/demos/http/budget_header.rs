//! An outgoing call sends its budget, and any failure of it leads to the fallback.

use std::io;
use std::time::Duration;

use axum::http::HeaderMap;
use ctxtree::{Context, Error, grpc_timeout};

const LIMIT: Duration = Duration::from_secs(2);
const RESERVE: Duration = Duration::from_millis(500);

async fn personal_picks(headers: HeaderMap) -> io::Result<&'static str> {
    println!("  the service receives {headers:?}");
    Ok("picks")
}

async fn best_sellers() -> &'static str {
    "best sellers"
}

// ANCHOR: shown
async fn ask_for_picks(call: &Context) -> io::Result<&'static str> {
    let mut headers = HeaderMap::new();
    grpc_timeout::write(call, &mut headers)?; // fails if `call` is done
    let reply = call.run(personal_picks(headers)).await?; // fails if the time runs out
    let picks = reply?; // fails if the service failed
    Ok(picks)
}

async fn suggest(ctx: Context) -> Result<&'static str, Error> {
    let budget = ctx.remaining().unwrap_or(Duration::MAX);
    let timeout = budget.saturating_sub(RESERVE).min(LIMIT);
    let (call, _guard) = ctx.with_timeout(timeout);
    match ask_for_picks(&call).await {
        Ok(picks) => Ok(picks),
        Err(_) => ctx.run(best_sellers()).await,
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for budget in [30_000, 300].map(Duration::from_millis) {
        let (ctx, _guard) = Context::background().with_timeout(budget);
        println!("budget {budget:?}:");
        println!("  the answer is {:?}", suggest(ctx).await);
    }
}
