//! A copy and a loop that saves its progress lock one table, and `join!` polls both.

use std::time::Duration;

use tokio::sync::{Mutex, oneshot};
use tokio::time::{sleep, timeout};

const SECOND: Duration = Duration::from_secs(1);

async fn copy(table: &Mutex<()>) -> u32 {
    let _locked = table.lock().await;
    sleep(3 * SECOND).await;
    500
}

async fn save_progress(table: &Mutex<()>) {
    let _locked = table.lock().await;
    sleep(SECOND).await;
}

// ANCHOR: saving
async fn keep_saving(table: &Mutex<()>, mut copy_ended: oneshot::Receiver<()>) {
    loop {
        tokio::select! {
            biased; // The first branch wins a tie, so no save begins after the copy.
            _ = &mut copy_ended => return,
            () = sleep(2 * SECOND) => save_progress(table).await,
        }
    }
}
// ANCHOR_END: saving

// ANCHOR: shown
async fn back_up(table: &Mutex<()>) -> u32 {
    let (sender, copy_ended) = oneshot::channel();
    let copying = async {
        let rows = copy(table).await;
        let _ = sender.send(()); // Makes `copy_ended` ready.
        rows
    };
    let saving = keep_saving(table, copy_ended);
    let (rows, ()) = tokio::join!(copying, saving);
    rows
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
