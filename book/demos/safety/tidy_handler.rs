//! A handler that keeps its session alive while it works, and tidies up afterwards.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use tokio::time::{sleep, timeout};

// ANCHOR: shown
static RENEWALS: AtomicU32 = AtomicU32::new(0);

async fn keep_session_alive() {
    loop {
        sleep(Duration::from_secs(1)).await;
        RENEWALS.fetch_add(1, SeqCst);
    }
}

async fn handler() {
    let renewing = tokio::spawn(keep_session_alive());
    sleep(Duration::from_millis(5500)).await; // the real work
    renewing.abort();
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let _ = timeout(Duration::from_millis(2500), handler()).await;
    sleep(Duration::from_secs(60)).await;
    println!("renewed {} times", RENEWALS.load(SeqCst));
}
// ANCHOR_END: shown
