//! What the error and the request's context each say, after seven different failures.

use std::error::Error as StdError;
use std::time::Duration;
use std::{fmt, io};

use ctxtree::{Context, Error};

fn request_stopped_it(ctx: &Context, error: &(dyn StdError + 'static)) -> bool {
    match ctx.check() {
        Ok(()) => false,
        Err(request_error) => Error::find(error) == Some(request_error),
    }
}

#[derive(Debug)]
struct ShuttingDown;

impl fmt::Display for ShuttingDown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the server is shutting down")
    }
}

impl StdError for ShuttingDown {}

// ANCHOR: shown
fn counter(ctx: &Context, error: &(dyn StdError + 'static)) -> &'static str {
    if !request_stopped_it(ctx, error) {
        return "index failure";
    }
    let cause = ctx.cause().expect("the request is done");
    let shutting_down = cause.downcast_ref::<ShuttingDown>().is_some();
    match cause.kind() {
        Error::DeadlineExceeded => "out of time",
        Error::Canceled if shutting_down => "shutdown",
        Error::Canceled => "client left",
    }
}
// ANCHOR_END: shown

fn report(ctx: &Context, story: &str, error: io::Error) {
    let (found, checked) = (Error::find(&error), ctx.check());
    let verdict = counter(ctx, &error);
    println!("{story} | `{found:?}` | `{checked:?}` | {verdict}");
}

fn main() {
    println!("Case | `Error::find` | `ctx.check()` | Counted as");
    let (request, guard) = Context::background().with_cancel();
    let corrupt = || io::Error::other("the index is corrupt");
    report(&request, "1. The index is corrupt", corrupt());

    let (call, _guard) = request.with_timeout(Duration::ZERO);
    let error = call.check().unwrap_err().into();
    report(&request, "2. The call's own timeout passed", error);

    let timed_out = call.check().unwrap_err().into();
    guard.cancel();
    let (call, _guard) = request.with_timeout(Duration::from_secs(1));
    let error = call.check().unwrap_err().into();
    report(&request, "3. The client left", error);
    let story = "4. The index is corrupt, and the client left";
    report(&request, story, corrupt());
    let story = "5. The call timed out, and then the client left";
    report(&request, story, timed_out);

    let (request, _guard) = Context::background().with_timeout(Duration::ZERO);
    let error = request.check().unwrap_err().into();
    report(&request, "6. The request's own deadline passed", error);

    let (request, guard) = Context::background().with_cancel();
    guard.cancel_with(ShuttingDown);
    let error = request.check().unwrap_err().into();
    report(&request, "7. The server is shutting down", error);
}
