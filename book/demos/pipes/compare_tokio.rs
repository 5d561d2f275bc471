//! One token stops every stage of a pipeline, the silent one too.

use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio_util::sync::CancellationToken;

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

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // ANCHOR: shown
    // `count` and `only_7` are the same as with ctxtree. In main:
    let (to_filter, numbers) = channel(1);
    let (to_main, mut matches) = channel(1);
    let token = CancellationToken::new();
    let stage = count(to_filter);
    let source = tokio::spawn(token.clone().run_until_cancelled_owned(stage));
    let stage = only_7(numbers, to_main);
    let filter = tokio::spawn(token.clone().run_until_cancelled_owned(stage));

    println!("found {}", matches.recv().await.unwrap());
    token.cancel();
    source.await.unwrap();
    println!("both stages ended: {:?}", filter.await.unwrap());
    // ANCHOR_END: shown
}
