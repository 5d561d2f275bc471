//! Cancels each way to write, and looks at what was lost.

#[path = "parts/probe.rs"]
mod probe;

use probe::{cancel_after, not_safe, now, resumable, safe, waiting};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter, DuplexStream, copy, duplex};

/// Takes all that the stream holds.
fn take(peer: &mut DuplexStream) -> String {
    let mut bytes = Vec::new();
    now(peer.read_buf(&mut bytes));
    String::from_utf8(bytes).unwrap()
}

/// Cancels a write to a full stream just as room appears, and tells whether nothing was written.
fn writes_nothing(write: impl AsyncFnOnce(&mut DuplexStream)) -> bool {
    let (mut stream, mut peer) = duplex(2);
    now(stream.write_all(b"..")).unwrap().unwrap();
    cancel_after(write(&mut stream), || take(&mut peer));
    take(&mut peer).is_empty()
}

/// Cancels a write to a stream that holds two bytes, runs it again, and returns what arrived.
fn repeated(mut write: impl AsyncFnMut(&mut DuplexStream)) -> String {
    let (mut stream, mut peer) = duplex(2);
    drop(waiting(write(&mut stream)));
    let mut arrived = take(&mut peer);
    let mut again = Box::pin(write(&mut stream));
    while probe::poll(&mut again).is_pending() {
        arrived += &take(&mut peer);
    }
    arrived + &take(&mut peer)
}

fn single_writes() {
    safe(
        "`write`",
        writes_nothing(async |s| drop(s.write(b"abcd").await)),
    );

    let mut rest = &b"abcd"[..];
    let untouched = writes_nothing(async |s| drop(s.write_buf(&mut rest).await));
    safe("`write_buf`", untouched && rest == b"abcd");
}

fn repeated_writes() {
    let loss = "The count of the bytes written so far. A new call sends those bytes again";
    let arrived = repeated(async |s| s.write_all(b"abcd").await.unwrap());
    not_safe(
        "`write_all`",
        arrived == "ababcd",
        loss,
        "Use `write_all_buf`, or close the connection",
    );

    let arrived = repeated(async |s| s.write_u32(u32::from_be_bytes(*b"abcd")).await.unwrap());
    not_safe(
        "`write_u16`, `write_u32` and so on",
        arrived == "ababcd",
        loss,
        "Put the number's bytes in a buffer, and use `write_all_buf`",
    );

    let mut rest = &b"abcd"[..];
    let arrived = repeated(async |s| s.write_all_buf(&mut rest).await.unwrap());
    resumable(
        "`write_all_buf`",
        arrived == "abcd",
        "Call it again with the same buffer",
    );

    let (stream, mut peer) = duplex(2);
    let mut stream = BufWriter::new(stream);
    now(stream.write_all(b"abcd")).unwrap().unwrap();
    drop(waiting(stream.flush()));
    let arrived = take(&mut peer);
    now(stream.flush()).unwrap().unwrap();
    safe("`flush`", arrived + &take(&mut peer) == "abcd");

    let mut source = &b"abcd"[..];
    let arrived = repeated(async |s| drop(copy(&mut source, s).await));
    not_safe(
        "`io::copy`",
        arrived == "ab",
        "Bytes that it had read and not yet written",
        "Pin the future outside the loop",
    );
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    probe::table(async {
        single_writes();
        repeated_writes();
    })
    .await;
}
