//! One guard stops every stage of a pipeline, the silent one too.

use ctxtree::Context;
use tokio::sync::mpsc::{Receiver, Sender, channel};

// ANCHOR: shown
async fn count(output: Sender<u64>) {
    let mut n = 1;
    while output.send(n).await.is_ok() {
        n += 1;
    }
}

async fn only_7(mut input: Receiver<u64>, output: Sender<u64>) {
    while let Some(n) = input.recv().await {
        if n == 7 && output.send(n).await.is_err() {
            return;
        }
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // ANCHOR: shown
    // In main:
    let (to_filter, numbers) = channel(1);
    let (to_main, mut matches) = channel(1);
    let (ctx, guard) = Context::background().with_cancel();
    let stage = count(to_filter);
    let same_ctx = ctx.clone();
    let source = tokio::spawn(async move { same_ctx.run(stage).await });
    let stage = only_7(numbers, to_main);
    let filter = tokio::spawn(async move { ctx.run(stage).await });

    println!("found {}", matches.recv().await.unwrap());
    drop(guard);
    let _ = source.await.unwrap(); // `Err(Canceled)`, as expected.
    println!("both stages ended: {:?}", filter.await.unwrap());
    // ANCHOR_END: shown
}
