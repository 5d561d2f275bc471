//! What the paused clock waits for, and what it does not move.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{advance, sleep, timeout};

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: instants
    let hour = Duration::from_secs(3600);
    let tokio_start = tokio::time::Instant::now();
    let std_start = std::time::Instant::now();
    sleep(hour).await;
    assert_eq!(tokio_start.elapsed(), hour);
    assert!(std_start.elapsed() < hour); // Almost no real time has passed.
    // ANCHOR_END: instants

    // ANCHOR: job
    let job = spawn_blocking(|| std::thread::sleep(Duration::from_millis(20)));
    let result = timeout(Duration::from_millis(1), job).await;
    assert!(result.is_ok()); // The timeout did not fire.
    // ANCHOR_END: job

    // ANCHOR: advance
    // This job blocks until `sender` is dropped.
    let (sender, receiver) = oneshot::channel::<()>();
    let job = spawn_blocking(|| receiver.blocking_recv());

    let limit = Duration::from_millis(1);
    let (result, ()) = tokio::join!(timeout(limit, job), advance(2 * limit));
    assert!(result.is_err()); // The timeout fired.
    drop(sender);
    // ANCHOR_END: advance
    println!("every assertion held");
}
