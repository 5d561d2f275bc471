//! Aborts a blocking task that has begun.

use tokio::sync::oneshot;
use tokio::task::spawn_blocking;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // ANCHOR: shown
    let (started_tx, started_rx) = oneshot::channel();
    let (resume_tx, resume_rx) = std::sync::mpsc::channel();
    let task = spawn_blocking(move || {
        started_tx.send(()).unwrap();
        resume_rx.recv().unwrap(); // Blocks this thread until step 3.
        (1..=1000).sum::<u32>()
    });

    started_rx.await.unwrap(); // 1. Wait until the closure is running.
    task.abort(); // 2. Abort it.
    resume_tx.send(()).unwrap(); // 3. Let it continue.

    match task.await {
        Ok(sum) => println!("finished with {sum}"),
        Err(error) if error.is_cancelled() => println!("cancelled"),
        Err(_) => println!("panicked"),
    }
    // ANCHOR_END: shown
}
