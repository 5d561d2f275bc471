//! A million requests under the finished node, each cancelled by hand.

use std::sync::Arc;

use textbook::{Error, Node};

/// One request in a hundred is malformed.
fn parse(id: u32) -> Result<(), &'static str> {
    match id % 100 {
        0 => Err("malformed"),
        _ => Ok(()),
    }
}

// ANCHOR: shown
fn handle(server: &Arc<Node>, id: u32) -> Result<(), &'static str> {
    let request = server.child();
    parse(id)?; // Fails for one `id` in a hundred.
    request.cancel(Error::Canceled);
    Ok(())
}

fn main() {
    let server = Node::root();
    for id in 0..1_000_000 {
        let _ = handle(&server, id);
    }
    println!("{} children", server.child_count());
}
// ANCHOR_END: shown
