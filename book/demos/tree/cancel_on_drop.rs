//! A million requests under the finished node, each cancelled by a guard.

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
struct CancelOnDrop(Arc<Node>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel(Error::Canceled);
    }
}

fn handle(server: &Arc<Node>, id: u32) -> Result<(), &'static str> {
    let request = server.child();
    let _guard = CancelOnDrop(request.clone());
    parse(id)?;
    Ok(())
}
// ANCHOR_END: shown

fn main() {
    let server = Node::root();
    for id in 0..1_000_000 {
        let _ = handle(&server, id);
    }
    println!("{} children", server.child_count());
}
