//! The same retry, from where the last attempt stopped.

#[path = "parts/slow_bank.rs"]
mod slow_bank;

use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

const LIMIT: Duration = Duration::from_secs(1);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (mut bank, received) = slow_bank::connect();
    // ANCHOR: shown
    let mut rest: &[u8] = b"PAY 100 TO ANN;";
    while timeout(LIMIT, bank.write_all_buf(&mut rest)).await.is_err() {
        println!("timed out, not sent yet: {}", rest.escape_ascii());
    }
    drop(bank);
    println!("the bank read {:?}", received.await.unwrap());
    // ANCHOR_END: shown
}
