//! A loop whose body needs the connection that its stream holds.

#[path = "parts/accounts.rs"]
mod accounts;

use accounts::{SECOND, read_balance, write_statement};
use futures::{StreamExt, stream};
use tokio::time::{Instant, timeout};

// ANCHOR: shown
async fn statements() {
    let mut balances = stream::iter(1..=3).map(read_balance).buffer_unordered(3);
    while let Some(balance) = balances.next().await {
        write_statement(balance).await;
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    match timeout(3600 * SECOND, statements()).await {
        Ok(()) => println!("finished after {:?}", start.elapsed()),
        Err(_) => println!("not finished in an hour"),
    }
}
