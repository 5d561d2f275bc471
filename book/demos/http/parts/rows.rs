//! A slow source of rows, and what a client makes of them.

use std::io;

use futures::{Stream, StreamExt, stream};
use tokio::time::sleep;

use crate::stage::{Reply, secs};

/// One each second.
pub fn rows() -> impl Stream<Item = io::Result<&'static str>> {
    stream::repeat(secs(1)).then(sleep).map(|()| Ok("row\n"))
}

pub fn describe(reply: Reply) {
    let rows = reply.body.matches("row").count();
    let has_last_chunk = reply.body.ends_with("0\r\n\r\n");
    let end = if has_last_chunk { "complete" } else { "broken" };
    println!("{}, {rows} rows, {end}", reply.status);
}
