//! A million requests under a server that lists its children.

use std::sync::Arc;

use textbook::Signal;

fn main() {
    // ANCHOR: shown
    let mut server_children = Vec::new();

    for _ in 0..1_000_000 {
        let request = Arc::new(Signal::default());
        server_children.push(request.clone());

        request.fire(); // Cancels the request.
        drop(request);
    }

    let finished = server_children.iter().filter(|child| child.is_fired());
    println!("{} finished requests in memory", finished.count());
    // ANCHOR_END: shown
}
