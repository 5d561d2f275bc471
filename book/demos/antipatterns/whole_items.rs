//! A loop that stops while it waits for a message, and never while it holds one.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::sync::mpsc::{self, Receiver};
use tokio::time::{Instant, sleep};

// ANCHOR: shown
async fn save(message: &str) {
    sleep(Duration::from_secs(2)).await;
    println!("saved {message}");
}

async fn save_all(ctx: &Context, queue: &mut Receiver<&str>) -> Result<(), Error> {
    while let Some(message) = ctx.run(queue.recv()).await? {
        save(message).await; // Not under `ctx.run`.
    }
    Ok(())
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (sender, mut queue) = mpsc::channel(3);
    for message in ["a", "b", "c"] {
        sender.send(message).await.unwrap();
    }
    let start = Instant::now();
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(3));
    let result = save_all(&ctx, &mut queue).await;
    println!("{result:?} after {:?}", start.elapsed());
    println!("still in the queue: {}", queue.recv().await.unwrap());
}
