//! A helper that returns the guard together with the context.

use textbook::{CancelGuard, Context};

// ANCHOR: shown
fn for_request(server: &Context) -> (Context, CancelGuard) {
    server.with_cancel()
}

fn main() {
    let (server, _server_guard) = Context::background().with_cancel();
    let (request, _request_guard) = for_request(&server);
    println!("server {:?}, request {:?}", server.check(), request.check());
}
// ANCHOR_END: shown
