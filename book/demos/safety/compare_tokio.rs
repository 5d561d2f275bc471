//! A worker that stops between jobs, never inside one.

use tokio::sync::mpsc::{Receiver, channel};
use tokio::task::yield_now;
use tokio_util::sync::CancellationToken;

type Jobs = Receiver<u32>;

// ANCHOR: shown
async fn work(stop: &CancellationToken, jobs: &mut Jobs, save: impl AsyncFn(u32)) {
    // The outer `Some` means "not cancelled". The inner one comes from `recv`.
    while let Some(Some(job)) = stop.run_until_cancelled(jobs.recv()).await {
        save(job).await;
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let stop = CancellationToken::new();
    let (queue, mut jobs) = channel(3);
    for job in 1..=3 {
        queue.send(job).await.unwrap();
    }
    let save = async |job| {
        if job == 2 {
            stop.cancel();
            println!("cancelled during job {job}");
        }
        yield_now().await;
        println!("saved job {job}");
    };
    work(&stop, &mut jobs, save).await;
    println!("{} still queued", jobs.len());
}
