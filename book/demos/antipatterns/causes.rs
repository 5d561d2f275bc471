//! A cause that is an error, and the cause that a context has when it was given none.

use std::io;

use ctxtree::Context;

fn main() {
    // ANCHOR: shown
    let (request, guard) = Context::background().with_cancel();
    let (query, _guard) = request.with_cancel();
    guard.cancel_with(io::Error::from(io::ErrorKind::ConnectionReset));

    let cause = query.cause().unwrap();
    println!("kind: {:?}", cause.kind());
    if let Some(error) = cause.downcast_ref::<io::Error>() {
        println!("io::Error: {error}");
    }

    let (job, guard) = Context::background().with_cancel();
    drop(guard);
    println!("job: {}", job.cause().unwrap());
    // ANCHOR_END: shown
}
