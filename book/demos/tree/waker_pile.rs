//! A future that keeps the waker of every poll, in a worker's loop.

use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::time::sleep;

// ANCHOR: shown
static WAKERS: Mutex<Vec<Waker>> = Mutex::new(Vec::new());

/// Waits for a signal that never fires.
struct Shutdown;

impl Future for Shutdown {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        WAKERS.lock().unwrap().push(cx.waker().clone());
        Poll::Pending
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for _ in 0..1000 {
        tokio::select! {
            biased;
            () = Shutdown => break,
            () = sleep(Duration::from_millis(5)) => {} // One job.
        }
    }
    println!("wakers kept: {}", WAKERS.lock().unwrap().len());
}
// ANCHOR_END: shown
