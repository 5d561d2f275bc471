//! A worker that stops between jobs, never inside one.

use ctxtree::{Context, Error};
use tokio::sync::mpsc::{Receiver, channel};
use tokio::task::yield_now;

type Jobs = Receiver<u32>;

// ANCHOR: shown
async fn work(ctx: &Context, jobs: &mut Jobs, save: impl AsyncFn(u32)) -> Result<(), Error> {
    while let Some(job) = ctx.run(jobs.recv()).await? {
        save(job).await;
    }
    Ok(())
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (ctx, guard) = Context::background().with_cancel();
    let (queue, mut jobs) = channel(3);
    for job in 1..=3 {
        queue.send(job).await.unwrap();
    }
    let save = async |job| {
        if job == 2 {
            guard.cancel();
            println!("cancelled during job {job}");
        }
        yield_now().await;
        println!("saved job {job}");
    };
    assert_eq!(work(&ctx, &mut jobs, save).await, Err(Error::Canceled));
    println!("{} still queued", jobs.len());
}
