//! `Frames` splits a byte stream into frames. A frame is its length, as two big-endian bytes, and
//! then that many bytes. Big-endian means that the high byte comes first, so a length of 100 is
//! sent as `[0, 100]`. The caller runs `next` and a heartbeat timer in a `select!` loop. On slow
//! connections, it gets corrupt frames and unexpected errors.
//!
//! Repair it, so that:
//! - `next` returns each frame, in order, as soon as its last byte has arrived;
//! - it returns `None` if the stream ends between two frames, and the error `UnexpectedEof` if it
//!   ends inside one;
//! - if a read fails, it returns that error. (If the error is `Interrupted`, you may read again
//!   instead.)
//! - `next` is cancel-safe: if it is dropped at any `.await` and called again, no byte is lost or
//!   repeated.
//!
//! You may add fields and methods.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};

pub struct Frames<R> {
    stream: R,
}

impl<R: AsyncRead + Unpin> Frames<R> {
    pub fn new(stream: R) -> Self {
        Frames { stream }
    }

    pub async fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut header = [0; 2];
        if self.stream.read(&mut header[..1]).await? == 0 {
            return Ok(None);
        }
        self.stream.read_exact(&mut header[1..]).await?;
        let mut frame = vec![0; usize::from(u16::from_be_bytes(header))];
        self.stream.read_exact(&mut frame).await?;
        Ok(Some(frame))
    }
}
