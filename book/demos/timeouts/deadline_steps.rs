//! The parts of `with_deadline`: the comparison, a deadline that has passed, and the timer.

use std::sync::Arc;
use std::time::Duration;

use textbook::{Context, Error, Node};
use tokio::time::{Instant, sleep_until};

// ANCHOR: shown
fn is_earlier(asked: Instant, parent_deadline: Option<Instant>) -> bool {
    match parent_deadline {
        Some(deadline) => asked < deadline,
        None => true, // Any deadline is earlier than "never".
    }
}
// ANCHOR_END: shown

// ANCHOR: timer
fn start_timer(node: Arc<Node>, deadline: Instant) {
    tokio::spawn(async move {
        sleep_until(deadline).await;
        node.cancel(Error::DeadlineExceeded);
    });
}
// ANCHOR_END: timer

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: passed
    let (ctx, _guard) = Context::background().with_deadline(Instant::now());
    println!("{:?}", ctx.check());
    // ANCHOR_END: passed

    let start = Instant::now();
    let (node, asked) = (Node::root(), start + Duration::from_secs(3));
    assert!(is_earlier(asked, None));
    start_timer(node.clone(), asked);
    node.done().await;
    assert_eq!(Instant::now(), asked);
}
