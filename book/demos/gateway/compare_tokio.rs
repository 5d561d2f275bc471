//! Clean-up that outlives its request, with tokio and tokio-util.

#[path = "parts/chatty.rs"]
mod chatty;

use std::time::Duration;

use chatty::Conn;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const LIMIT: Duration = Duration::from_secs(60);

// ANCHOR: shown
async fn report(stop: &CancellationToken, mut conn: Conn) -> Option<()> {
    let child = stop.child_token();
    let _guard = child.clone().drop_guard(); // cancels if `report` is dropped
    let task = tokio::spawn(async move {
        let result = child.run_until_cancelled(conn.slow_query()).await;
        if let Ok(Ok(())) = timeout(LIMIT, conn.reset()).await {
            conn.give_back();
        } // otherwise `conn` is dropped, which closes it
        result
    });
    task.await.unwrap()
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let stop = CancellationToken::new();
    let _ = timeout(Duration::from_secs(1), report(&stop, Conn)).await;
    println!("client left");
    sleep(LIMIT).await;
}
