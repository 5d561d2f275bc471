//! Drops a future at a chosen wait.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

/// Drops `future` at its wait number `wait`, counted from 1.
/// Returns `None`, unless the future finished before that.
// ANCHOR: shown
pub async fn drop_at<F: Future>(wait: u32, future: F) -> Option<F::Output> {
    let mut future = pin!(future);
    let mut waits_seen = 0;
    let counting = poll_fn(|cx| match future.as_mut().poll(cx) {
        Poll::Ready(output) => Poll::Ready(Some(output)), // Case 1.
        Poll::Pending => {
            waits_seen += 1;
            if waits_seen < wait {
                Poll::Pending // Case 2.
            } else {
                Poll::Ready(None) // Case 3.
            }
        }
    });
    counting.await
}
// ANCHOR_END: shown
