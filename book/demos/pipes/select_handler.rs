//! Kills a printer while it is busy with a document.

use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep};

const SECOND: Duration = Duration::from_secs(1);

// ANCHOR: shown
async fn printer(mut jobs: mpsc::Receiver<u32>, mut kill: watch::Receiver<()>) {
    loop {
        tokio::select! {
            _ = kill.changed() => return,
            Some(pages) = jobs.recv() => sleep(pages * SECOND).await,
        }
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let (queue, jobs) = mpsc::channel(4);
    let (switch, kill) = watch::channel(());
    let task = tokio::spawn(printer(jobs, kill));

    queue.send(30).await.unwrap(); // A job of 30 pages.
    sleep(SECOND).await;
    drop(switch); // The kill: `kill.changed()` is now ready.

    task.await.unwrap();
    println!("stopped at {:?}", start.elapsed());
}
// ANCHOR_END: shown
