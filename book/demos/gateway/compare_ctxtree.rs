//! Clean-up that outlives its request, with `ctxtree`.

#[path = "parts/chatty.rs"]
mod chatty;

use std::time::Duration;

use chatty::Conn;
use ctxtree::{Context, Error};
use tokio::time::{sleep, timeout};

const LIMIT: Duration = Duration::from_secs(60);

// ANCHOR: shown
async fn report(ctx: &Context, mut conn: Conn) -> Result<(), Error> {
    let (child, _guard) = ctx.with_cancel(); // cancelled if `report` is dropped
    let task = tokio::spawn(async move {
        let result = child.run(conn.slow_query()).await;
        let (cleaning, _cleaning_guard) = child.without_cancel().with_timeout(LIMIT);
        if let Ok(Ok(())) = cleaning.run(conn.reset()).await {
            conn.give_back();
        } // otherwise `conn` is dropped, which closes it
        result
    });
    task.await.unwrap()
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let ctx = Context::background();
    let _ = timeout(Duration::from_secs(1), report(&ctx, Conn)).await;
    println!("client left");
    sleep(LIMIT).await;
}
