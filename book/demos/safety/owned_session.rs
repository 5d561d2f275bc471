//! The handler owns the task that keeps its session alive.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

static RENEWALS: AtomicU32 = AtomicU32::new(0);

async fn keep_session_alive() {
    loop {
        sleep(Duration::from_secs(1)).await;
        RENEWALS.fetch_add(1, SeqCst);
    }
}

// ANCHOR: shown
async fn handler() {
    let mut tasks = JoinSet::new();
    tasks.spawn(keep_session_alive());
    sleep(Duration::from_millis(5500)).await; // the real work
} // `tasks` is dropped here, or when the handler is cancelled
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let _ = timeout(Duration::from_millis(2500), handler()).await;
    sleep(Duration::from_secs(60)).await;
    println!("renewed {} times", RENEWALS.load(SeqCst));
}
