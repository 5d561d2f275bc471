//! Ten thousand tasks wait under one context. It is cancelled, and then other work arrives.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use textbook::Context;
use tokio::time::sleep;

// ANCHOR: shown
static STOPPED: AtomicUsize = AtomicUsize::new(0);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (batch, guard) = Context::background().with_cancel();
    for _ in 0..10_000 {
        let ctx = batch.clone();
        tokio::spawn(async move {
            ctx.done().await;
            STOPPED.fetch_add(1, SeqCst);
        });
    }
    sleep(Duration::from_secs(1)).await; // all the tasks are now waiting

    guard.cancel();
    let at_once = STOPPED.load(SeqCst);
    let health_check = tokio::spawn(async { STOPPED.load(SeqCst) });
    let ahead = health_check.await.unwrap();
    println!("{at_once} at once, {ahead} before the health check");
}
// ANCHOR_END: shown
