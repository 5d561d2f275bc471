//! Sends lines to a reader in pieces of different sizes.

#[path = "parts/runner.rs"]
mod runner;

use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, duplex};
use tokio::time::{sleep, timeout};

const SECOND: Duration = Duration::from_secs(1);

// ANCHOR: split
async fn any_split_works() {
    let bytes = b"ping\npong\n";
    for split in 0..bytes.len() {
        let (mut peer, stream) = duplex(64);
        let mut lines = BufReader::new(stream).lines();
        let mut seen = Vec::new();
        for part in [&bytes[..split], &bytes[split..]] {
            peer.write_all(part).await.unwrap();
            // Read until a call has to wait. That call is dropped.
            while let Ok(line) = timeout(Duration::ZERO, lines.next_line()).await {
                seen.push(line.unwrap().expect("a line"));
            }
        }
        assert_eq!(seen, ["ping", "pong"]);
    }
}
// ANCHOR_END: split

// ANCHOR: slow
async fn one_call_waits_for_every_byte() {
    let (mut peer, stream) = duplex(64);
    let mut lines = BufReader::new(stream).lines();
    let write = async {
        for byte in "ping\n".bytes() {
            sleep(SECOND).await;
            peer.write_all(&[byte]).await.unwrap();
        }
    };
    let read = timeout(SECOND * 600, lines.next_line());
    let (line, ()) = tokio::join!(read, write);
    // Three things can go wrong: the timeout, an I/O error, and the end of the stream.
    assert_eq!(line.expect("it never returned").unwrap().unwrap(), "ping");
}
// ANCHOR_END: slow

// ANCHOR: close
async fn a_close_loses_no_message() {
    let (mut peer, stream) = duplex(64);
    let mut lines = BufReader::new(stream).lines();
    peer.write_all(b"ping\npong\n").await.unwrap();
    drop(peer); // This closes the stream.
    for expected in [Some("ping"), Some("pong"), None] {
        let line = timeout(Duration::ZERO, lines.next_line()).await;
        assert_eq!(line.expect("it had to wait").unwrap().as_deref(), expected);
    }
}
// ANCHOR_END: close

fn main() {
    runner::run("any_split_works", any_split_works());
    runner::run(
        "one_call_waits_for_every_byte",
        one_call_waits_for_every_byte(),
    );
    runner::run("a_close_loses_no_message", a_close_loses_no_message());
}
