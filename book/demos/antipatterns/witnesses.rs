//! What the error and the request's context each say, after four different failures.

use std::io;
use std::time::Duration;

use ctxtree::{Context, Error};

// ANCHOR: shown
fn report(ctx: &Context, story: &str, error: io::Error) {
    let found = Error::find(&error);
    let ended = ctx.check().err();
    println!("{story}\n    error: {found:?}, request: {ended:?}");
}
// ANCHOR_END: shown

fn main() {
    let (request, guard) = Context::background().with_cancel();
    let corrupt = || io::Error::other("the index is corrupt");
    report(&request, "the index is corrupt", corrupt());

    let (call, _guard) = request.with_timeout(Duration::ZERO);
    let error = call.check().unwrap_err().into();
    report(&request, "the index missed the call's own limit", error);

    guard.cancel();
    let (call, _guard) = request.with_timeout(Duration::from_secs(1));
    let error = call.check().unwrap_err().into();
    report(&request, "the client left", error);
    let story = "the index is corrupt, and the client left";
    report(&request, story, corrupt());
}
