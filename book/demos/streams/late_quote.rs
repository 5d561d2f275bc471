//! A request that times out because nobody polls it.

#[path = "parts/shops.rs"]
mod shops;

use futures::{StreamExt, stream};
use shops::{ask, store};

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let mut results = stream::iter([1, 3]).map(ask).buffer_unordered(2);
    let mut log = Vec::new();
    while let Some(result) = results.next().await {
        store(&result).await;
        log.push(result);
    }
    println!("{}", log.join(", "));
    // ANCHOR_END: shown
}
