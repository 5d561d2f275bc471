//! Interrupts a blocked read on a plain thread, with no runtime. The same shape fits
//! any library that knows no contexts but has some way to be closed.
//!
//! `cargo run -p ctxtree --example blocking_read`

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use ctxtree::{Context, Error};

/// Reads until the peer closes. If the context ends first, the socket is spent.
fn read_reply(ctx: &Context, mut socket: TcpStream) -> io::Result<Vec<u8>> {
    let closer = socket.try_clone()?;
    let interrupt = ctx.after_done(move || _ = closer.shutdown(Shutdown::Both));

    // On Windows, `shutdown` fails later reads but does not wake one that is blocked.
    // There this timeout ends it, so even a cancel may take until the deadline.
    let slack = Duration::from_millis(100);
    socket.set_read_timeout(ctx.remaining().map(|left| left + slack))?;

    let mut reply = Vec::new();
    let result = socket.read_to_end(&mut reply);
    // A shut socket reads like a complete reply, so ask who ended the read.
    if !interrupt.stop() {
        ctx.check()?;
    }
    result.map(|_| reply)
}

fn main() -> io::Result<()> {
    let silent_server = TcpListener::bind("127.0.0.1:0")?;
    let socket = TcpStream::connect(silent_server.local_addr()?)?;

    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(200));
    match read_reply(&ctx, socket) {
        Ok(reply) => println!("read {} bytes", reply.len()),
        Err(error) if Error::find(&error).is_some() => println!("gave up: {error}"),
        Err(error) => return Err(error),
    }
    Ok(())
}
