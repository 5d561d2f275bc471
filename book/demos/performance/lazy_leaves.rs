//! Which contexts register with their parent? Registering takes an allocation.

use std::pin::pin;
use std::task::{self, Waker};

use ctxtree::Context;
use grader::heap::{Counting, measure};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Draws a context, and whether `use_it` made it register.
fn draw(label: &str, story: &str, use_it: impl FnOnce()) {
    match measure(use_it).1.allocations {
        0 => println!("{label} | {story}: not registered |"),
        _ => println!("{label} | {story}: registered | live"),
    }
}

fn main() {
    // With spare nodes available, only a node's lists can be allocated.
    drop([(); 8].map(|()| Context::background().with_cancel()));

    let (server, _guard) = Context::background().with_cancel();
    // A root has nowhere to register. This makes its lists.
    drop(server.with_cancel());
    println!("server | the top node |");
    let (request, _guard) = server.with_cancel();
    draw("  request", "has children", || drop(request.with_cancel()));

    let (parse, _guard) = request.with_cancel();
    draw("    parse", "is only checked", || {
        assert!(parse.check().is_ok())
    });
    let (query, _guard) = request.with_cancel();
    draw("    query", "a task waits", || {
        let mut cx = task::Context::from_waker(Waker::noop());
        assert!(pin!(query.done()).poll(&mut cx).is_pending());
    });
    let (other, _guard) = server.with_cancel();
    draw("  other request", "is only checked", || {
        assert!(other.check().is_ok())
    });
}
