//! Polls and cancels futures by hand, and prints what that cost as the rows of a table.
#![allow(dead_code, reason = "each table uses a part of this")]

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

pub fn poll<F: Future>(future: &mut Pin<Box<F>>) -> Poll<F::Output> {
    future
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
}

/// Runs the future up to its first wait.
pub fn waiting<F: Future>(future: F) -> Pin<Box<F>> {
    let mut future = Box::pin(future);
    assert!(poll(&mut future).is_pending(), "it had nothing to wait for");
    future
}

/// Cancels at the worst moment: `event` has woken the future, and it is not polled again.
pub fn cancel_after<T>(future: impl Future, event: impl FnOnce() -> T) -> T {
    let _future = waiting(future);
    event()
}

/// The output, if the future needs no wait.
pub fn now<T>(future: impl Future<Output = T>) -> Option<T> {
    match poll(&mut Box::pin(future)) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

/// Whether a `rival` that came second is served first, if `ask` is cancelled and made again.
/// `release` lets one of them on.
pub fn overtaken<A: Future, B: Future>(
    ask: impl Fn() -> A,
    rival: B,
    release: impl FnOnce(),
) -> bool {
    let first = waiting(ask());
    let mut rival = waiting(rival);
    drop(first);
    let mut again = waiting(ask());
    release();
    poll(&mut again).is_pending() && poll(&mut rival).is_ready()
}

/// Prints the header, and runs the probes free of tokio's budget, which adds waits of its own.
pub async fn table(probes: impl Future<Output = ()>) {
    println!("Operation | Cancel-safe | What a cancel loses | What to do");
    tokio::task::unconstrained(probes).await;
}

/// The row of an operation that is documented as cancel-safe. `intact` is what was seen.
pub fn safe(operation: &str, intact: bool) {
    assert!(intact, "{operation} lost something");
    println!("{operation} | yes | Nothing |");
}

/// The row of one that is not. `seen` is whether the cancel had the effect that `loss` describes.
pub fn not_safe(operation: &str, seen: bool, loss: &str, instead: &str) {
    assert!(seen, "{operation} does not lose this: {loss}");
    println!("{operation} | no | {loss} | {instead}");
}

/// The row of one that loses only its turn.
pub fn queued(operation: &str, overtaken: bool) {
    assert!(overtaken, "{operation} keeps its turn");
    let advice = "Usually nothing. To keep your turn, pin the future outside the loop";
    println!("{operation} | loses its turn | Only its place in the queue | {advice}");
}

/// The row of one that leaves its progress with the caller. `resumed` is what was seen.
pub fn resumable(operation: &str, resumed: bool, advice: &str) {
    assert!(resumed, "{operation} could not be resumed");
    println!("{operation} | resumable | Nothing | {advice}");
}
