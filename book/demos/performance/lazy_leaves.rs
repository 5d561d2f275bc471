//! Which contexts of a request does their parent know? Joining a parent takes an allocation.

use std::pin::pin;
use std::task::{self, Waker};

use ctxtree::Context;
use grader::heap::{Counting, measure};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Draws a context, and whether `use_it` made it join its parent.
fn draw(label: &str, story: &str, use_it: impl FnOnce()) {
    match measure(use_it).1.allocations {
        0 => println!("{label} | {story}: no relay |"),
        _ => println!("{label} | {story}: a relay | live"),
    }
}

fn main() {
    // With spare nodes at hand, a relay is all that can be allocated.
    drop([(); 8].map(|()| Context::background().with_cancel()));

    let (server, _guard) = Context::background().with_cancel();
    draw("server", "has a child", || drop(server.with_cancel()));
    let (request, _guard) = server.with_cancel();
    draw("  request", "has a child", || drop(request.with_cancel()));
    // On macOS a `Mutex` allocates when it is first locked, so lock the request's relay now.
    drop(request.after_done(|| {}));

    let (parse, _guard) = request.with_cancel();
    draw("    parse", "is checked", || assert!(parse.check().is_ok()));
    let (query, _guard) = request.with_cancel();
    draw("    query", "is awaited", || {
        let mut cx = task::Context::from_waker(Waker::noop());
        assert!(pin!(query.done()).poll(&mut cx).is_pending());
    });
    let (upload, _guard) = request.with_cancel();
    draw("    upload", "has a callback", || {
        drop(upload.after_done(|| {}))
    });
}
