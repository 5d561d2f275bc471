//! `reader.next_message()` reads one message from a stream. Each message is sent as its length,
//! in two big-endian bytes, and then its body of 0 to 100 bytes. It waits only for bytes.
//! The helper `encode` is finished: it makes those bytes from a body.
//!
//! Write tests for its contract:
//! - it returns each body, in order, as soon as the message's last byte has arrived. The bytes
//!   may arrive in pieces of any size, before a call or while it waits;
//! - a close loses no message. When the stream is closed and every message has been returned, the
//!   next call returns `None`;
//! - it is cancel-safe: you may drop it before or inside any message, after any byte and several
//!   times in one message, and the next call returns the same as if you had not.
//!
//! The contract does not say how far it reads ahead, or what it returns if the stream is closed
//! inside a message.
//!
//! Your tests must pass on every right implementation. On each faulty one, a test must fail and
//! none may hang. A faulty one may wait for more bytes for as long as the stream is open.

use tokio::io::{AsyncWriteExt, duplex};
use under_test::Reader;

/// The bytes that are sent for a message: its length, and then its body.
fn encode(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u16).to_be_bytes(), body].concat()
}

#[tokio::test(start_paused = true)]
async fn it_reads_a_message() {
    let (mut peer, stream) = duplex(1024);
    peer.write_all(&encode(b"abc")).await.unwrap();
    drop(peer);
    let mut reader = Reader::new(stream);
    assert_eq!(reader.next_message().await, Some(b"abc".to_vec()));
}
