//! The connection keeps the rest of an order whose caller has given up.

#[path = "parts/slow_bank.rs"]
mod slow_bank;

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::time::timeout;

// ANCHOR: shown
struct Connection {
    stream: DuplexStream,
    /// The bytes of the current order that the stream has not taken yet.
    unsent: VecDeque<u8>,
}

impl Connection {
    async fn send(&mut self, order: &str) -> io::Result<()> {
        // 1. Send what is left of the previous order, if anything.
        self.stream.write_all_buf(&mut self.unsent).await?;
        // 2. Store the new order.
        self.unsent.extend(order.as_bytes());
        // 3. Send the new order.
        self.stream.write_all_buf(&mut self.unsent).await
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (stream, received) = slow_bank::connect();
    let unsent = VecDeque::new();
    let mut bank = Connection { stream, unsent };
    for order in ["PAY 100 TO ANN;", "PAY 5 TO BOB;"] {
        match timeout(Duration::from_secs(1), bank.send(order)).await {
            Ok(Ok(())) => println!("{order} sent"),
            Ok(Err(error)) => println!("{order} refused: {error}"),
            Err(_) => println!("{order} timed out"),
        }
    }
    drop(bank);
    println!("the bank read {:?}", received.await.unwrap());
}
