//! One future for both steps of each account.

#[path = "parts/accounts.rs"]
mod accounts;

use std::io;

use accounts::{SECOND, read_balance, write_statement};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

// ANCHOR: shown
async fn statements() -> io::Result<()> {
    let one_writer = Mutex::new(()); // tokio's `Mutex`
    let read_and_write = async |account| {
        let balance = read_balance(account).await;
        let _locked = one_writer.lock().await;
        write_statement(balance).await;
        Ok(())
    };
    let accounts = stream::iter(1..=3).map(Ok);
    accounts.try_for_each_concurrent(3, read_and_write).await
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    match timeout(3600 * SECOND, statements()).await {
        Ok(Ok(())) => println!("finished after {:?}", start.elapsed()),
        Ok(Err(error)) => println!("failed: {error}"),
        Err(_) => println!("not finished in an hour"),
    }
}
