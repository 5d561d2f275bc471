//! Drops two line readers before every byte.

#[path = "parts/runner.rs"]
mod runner;

use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::time::timeout;

const SECOND: Duration = Duration::from_secs(1);

// ANCHOR: shown
async fn no_byte_is_lost(mut peer: DuplexStream, mut read: impl AsyncFnMut() -> String) {
    for message in ["ping\n", "pong\n"] {
        for byte in message.bytes() {
            let result = timeout(SECOND, read()).await; // Step 1.
            assert!(result.is_err(), "it returned too early"); // Step 2.
            peer.write_all(&[byte]).await.unwrap(); // Step 3.
        }
        let line = timeout(Duration::ZERO, read()).await;
        assert_eq!(line.expect("it had to wait").trim(), message.trim());
    }
}
// ANCHOR_END: shown

// ANCHOR: readers
async fn with_read_line() {
    let (peer, stream) = duplex(64);
    let mut stream = BufReader::new(stream);
    let mut line = String::new();
    let read = async || {
        stream.read_line(&mut line).await.unwrap();
        std::mem::take(&mut line) // Returns the text, and leaves `line` empty.
    };
    no_byte_is_lost(peer, read).await;
}

async fn with_next_line() {
    let (peer, stream) = duplex(64);
    let mut lines = BufReader::new(stream).lines();
    let read = async || lines.next_line().await.unwrap().expect("a line");
    no_byte_is_lost(peer, read).await;
}
// ANCHOR_END: readers

fn main() {
    runner::run("with_read_line", with_read_line());
    runner::run("with_next_line", with_next_line());
}
