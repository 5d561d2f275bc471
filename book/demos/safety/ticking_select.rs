//! A copy and a save lock one table, and the save is the body of a branch.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

const SECOND: Duration = Duration::from_secs(1);

// ANCHOR: shown
/// Returns the number of rows that it copied.
async fn copy(table: &Mutex<()>) -> u32 {
    let _locked = table.lock().await;
    sleep(3 * SECOND).await;
    500
}

async fn save_progress(table: &Mutex<()>) {
    let _locked = table.lock().await;
    sleep(SECOND).await;
}

async fn back_up(table: &Mutex<()>) -> u32 {
    let mut copying = pin!(copy(table));
    loop {
        tokio::select! {
            rows = &mut copying => return rows,
            () = sleep(2 * SECOND) => save_progress(table).await,
        }
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = tokio::time::Instant::now();
    match timeout(3600 * SECOND, back_up(&Mutex::new(()))).await {
        Ok(_) => println!("returned at {:?}", start.elapsed()),
        Err(_) => println!("still waiting after an hour"),
    }
}
