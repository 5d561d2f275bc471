//! A helper that makes a context and returns it.

use textbook::Context;

// ANCHOR: shown
fn for_request(server: &Context) -> Context {
    let (request, _request_guard) = server.with_cancel();
    request
}

fn main() {
    let (server, _server_guard) = Context::background().with_cancel();
    let request = for_request(&server);
    println!("server {:?}, request {:?}", server.check(), request.check());
}
// ANCHOR_END: shown
