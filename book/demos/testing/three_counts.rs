//! Counts the tasks at three moments after a drop, for a leaking and a correct function.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

// ANCHOR: shown
async fn render() {
    sleep(Duration::from_secs(10)).await;
}

async fn leaky() {
    _ = tokio::spawn(render()).await;
}

async fn tidy() {
    _ = AbortOnDropHandle::new(tokio::spawn(render())).await;
}

async fn counts(future: impl Future<Output = ()>) -> [usize; 3] {
    let metrics = Handle::current().metrics();
    _ = timeout(Duration::from_secs(1), future).await;
    let at_once = metrics.num_alive_tasks();
    sleep(Duration::from_millis(1)).await;
    let soon = metrics.num_alive_tasks();
    sleep(Duration::from_secs(60)).await;
    [at_once, soon, metrics.num_alive_tasks()]
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (leaky, tidy) = (counts(leaky()).await, counts(tidy()).await);
    println!("leaky {leaky:?}, tidy {tidy:?}");
}
