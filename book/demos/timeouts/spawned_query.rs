//! A query that runs in a task of its own, and stops that task when it returns.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

// ANCHOR: shown
async fn query_in_task(token: &CancellationToken, deadline: Instant) {
    let child = token.child_token();
    let _guard = child.clone().drop_guard(); // Cancels `child` when dropped.

    let task = tokio::spawn(async move {
        let start = Instant::now();
        tokio::select! {
            () = child.cancelled() => println!("task stopped at {:?}", start.elapsed()),
            () = sleep(Duration::from_secs(3600)) => {} // the database
        }
    });
    if timeout_at(deadline, task).await.is_err() {
        println!("timed out");
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let token = CancellationToken::new();
    query_in_task(&token, Instant::now() + Duration::from_secs(1)).await;
    sleep(Duration::from_millis(1)).await; // Lets the task run.
    println!("token cancelled: {}", token.is_cancelled());
}
// ANCHOR_END: shown
