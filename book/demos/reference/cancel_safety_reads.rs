//! Cancels each way to read, and looks at what was lost.

#[path = "parts/probe.rs"]
mod probe;

use probe::{cancel_after, not_safe, now, resumable, safe, waiting};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::net::TcpListener;

type Stream = BufReader<DuplexStream>;

fn send(peer: &mut DuplexStream, text: &str) {
    now(peer.write_all(text.as_bytes())).unwrap().unwrap();
}

fn rest(mut stream: Stream) -> String {
    let mut text = String::new();
    now(stream.read_to_string(&mut text)).unwrap().unwrap();
    text
}

/// Cancels a read just as "ab" arrives, and tells whether both bytes can still be read.
fn takes_nothing(read: impl AsyncFnOnce(&mut Stream)) -> bool {
    let (mut peer, stream) = duplex(64);
    let mut stream = BufReader::new(stream);
    cancel_after(read(&mut stream), move || send(&mut peer, "ab"));
    rest(stream) == "ab"
}

/// Cancels a read that has seen "ab" and wants more. "cd\n" follows, and then the end.
fn cut_short(read: impl AsyncFnOnce(&mut Stream)) -> Stream {
    let (mut peer, stream) = duplex(64);
    let mut stream = BufReader::new(stream);
    send(&mut peer, "ab");
    drop(waiting(read(&mut stream)));
    send(&mut peer, "cd\n");
    stream
}

fn single_reads() {
    safe(
        "`read`",
        takes_nothing(async |s| drop(s.read(&mut [0; 8]).await)),
    );
    safe(
        "`read_buf`",
        takes_nothing(async |s| drop(s.read_buf(&mut Vec::new()).await)),
    );
    safe(
        "`read_u8`",
        takes_nothing(async |s| drop(s.read_u8().await)),
    );
    safe(
        "`fill_buf`",
        takes_nothing(async |s| drop(s.fill_buf().await)),
    );
}

fn repeated_reads() {
    let instead = "Call `read_buf` on a buffer that is outside the loop";
    let stream = cut_short(async |s| drop(s.read_u32().await));
    not_safe(
        "`read_u16`, `read_u32` and so on",
        rest(stream) == "cd\n",
        "The bytes read so far",
        instead,
    );

    let mut buffer = [0; 4];
    let stream = cut_short(async |s| drop(s.read_exact(&mut buffer).await));
    let seen = buffer.starts_with(b"ab") && rest(stream) == "cd\n";
    not_safe(
        "`read_exact`",
        seen,
        "The count of the bytes read so far. A new call overwrites those bytes",
        instead,
    );

    let mut bytes = Vec::new();
    let mut stream = cut_short(async |s| drop(s.read_to_end(&mut bytes).await));
    let count = now(stream.read_to_end(&mut bytes)).unwrap().unwrap();
    let loss = "Possibly the bytes read so far. Today they stay in the `Vec`, but tokio does not promise that";
    not_safe(
        "`read_to_end`",
        count == 3 && bytes == b"abcd\n",
        loss,
        instead,
    );

    let mut text = String::from("old");
    let stream = cut_short(async |s| drop(s.read_to_string(&mut text).await));
    let loss = "The bytes read so far, and any text that was already in the `String`";
    not_safe(
        "`read_to_string`",
        text.is_empty() && rest(stream) == "cd\n",
        loss,
        instead,
    );

    let mut text = String::from("old");
    let stream = cut_short(async |s| drop(s.read_line(&mut text).await));
    not_safe(
        "`read_line`",
        text.is_empty() && rest(stream) == "cd\n",
        loss,
        "Use `Lines::next_line` or `read_until`",
    );

    let mut line = Vec::new();
    let mut stream = cut_short(async |s| drop(s.read_until(b'\n', &mut line).await));
    now(stream.read_until(b'\n', &mut line)).unwrap().unwrap();
    resumable(
        "`read_until`",
        line == b"abcd\n",
        "Call it again with the same `Vec`",
    );

    let (mut peer, stream) = duplex(64);
    let mut lines = BufReader::new(stream).lines();
    send(&mut peer, "ab");
    drop(waiting(lines.next_line()));
    send(&mut peer, "cd\n");
    let line = now(lines.next_line()).unwrap().unwrap();
    safe("`Lines::next_line`", line.as_deref() == Some("abcd"));
}

async fn accepting() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let connect = || std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let first = cancel_after(listener.accept(), connect);
    let (_, accepted) = listener.accept().await.unwrap();
    safe(
        "`TcpListener::accept`",
        accepted == first.local_addr().unwrap(),
    );
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    probe::table(async {
        single_reads();
        repeated_reads();
        accepting().await;
    })
    .await;
}
