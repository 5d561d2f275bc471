//! Each future stores its own result, so the loop awaits only `next`.

#[path = "parts/shops.rs"]
mod shops;

use futures::{StreamExt, stream};
use shops::{ask, store};

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let ask_and_store = async |shop| {
        let result = ask(shop).await;
        store(&result).await;
        result
    };
    let mut results = stream::iter([1, 3]).map(ask_and_store).buffer_unordered(2);
    let mut log = Vec::new();
    while let Some(result) = results.next().await {
        log.push(result);
    }
    println!("{}", log.join(", "));
    // ANCHOR_END: shown
}
