//! A context's error inside an `io::Error`.

use std::io;
use std::time::Duration;

use ctxtree::{Context, Error};

// ANCHOR: shown
fn read_block(ctx: &Context) -> io::Result<()> {
    ctx.check()?; // Wraps the context's error in an `io::Error`.
    Ok(())
}

fn main() {
    let (ctx, _guard) = Context::background().with_timeout(Duration::ZERO);
    let error: io::Error = read_block(&ctx).unwrap_err();
    println!("{:?}", Error::find(&error));
}
// ANCHOR_END: shown
