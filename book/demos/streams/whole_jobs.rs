//! One future for both steps of each account.

#[path = "parts/accounts.rs"]
mod accounts;

use std::io;

use accounts::{SECOND, read_balance, write_statement};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

// ANCHOR: same_loop
async fn statements() {
    let read_and_write = async |account| {
        let balance = read_balance(account).await;
        write_statement(balance).await;
    };
    let mut jobs = stream::iter(1..=3).map(read_and_write).buffer_unordered(3);
    while let Some(()) = jobs.next().await {}
}
// ANCHOR_END: same_loop

async fn try_read(account: u32) -> io::Result<u32> {
    Ok(read_balance(account).await)
}

async fn try_write(balance: u32) -> io::Result<()> {
    write_statement(balance).await;
    Ok(())
}

// ANCHOR: shown
async fn try_statements() -> io::Result<()> {
    let one_writer = Mutex::new(()); // tokio's `Mutex`
    let read_and_write = async |account| {
        let balance = try_read(account).await?;
        let _locked = one_writer.lock().await;
        try_write(balance).await?;
        Ok(())
    };
    let accounts = stream::iter(1..=3).map(Ok); // the method needs a stream of `Result`s
    accounts.try_for_each_concurrent(3, read_and_write).await
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    statements().await;
    assert_eq!(start.elapsed(), 6 * SECOND);

    let start = Instant::now();
    match timeout(3600 * SECOND, try_statements()).await {
        Ok(Ok(())) => println!("finished after {:?}", start.elapsed()),
        Ok(Err(error)) => println!("failed: {error}"),
        Err(_) => println!("not finished in an hour"),
    }
}
