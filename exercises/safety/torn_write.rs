//! `Shipper` sends log lines to a collector. Logging must never delay a request, so callers put a
//! timeout around `send`. When the collector is slow, it receives broken lines: the start of one
//! line, joined to the whole of another.
//!
//! Repair it, so that:
//! - when `send` returns `Ok`, its line and a newline have been written to the stream;
//! - when a write fails, `send` returns that error, even if the write was for an earlier line. A
//!   write that takes 0 bytes is the error `WriteZero`. (If the error is `Interrupted`, you may
//!   write again instead.)
//! - a line whose `send` was cancelled arrives whole or not at all, and a later `send` still
//!   works. A partly written line may stay unfinished until that later `send`;
//! - lines of any length arrive in order, and no line arrives twice;
//! - while the collector is stuck, at most one line is kept for later.
//!
//! You may add fields and methods.

use std::io;

use tokio::io::{AsyncWrite, AsyncWriteExt};

pub struct Shipper<W> {
    stream: W,
}

impl<W: AsyncWrite + Unpin> Shipper<W> {
    pub fn new(stream: W) -> Self {
        Shipper { stream }
    }

    pub async fn send(&mut self, line: &str) -> io::Result<()> {
        // One write, so that a line is never parted from its newline.
        let record = format!("{line}\n");
        self.stream.write_all(record.as_bytes()).await
    }
}
