//! What a destructor in middleware can see, for each way in which a handler ends.

#[path = "parts/stage.rs"]
mod stage;

use std::panic::AssertUnwindSafe;

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::{StatusCode, Uri};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use ctxtree::Context;
use ctxtree::server::RequestEnd;
use futures::FutureExt;
use stage::{Server, secs, wait};
use tokio::time::sleep;

// ANCHOR: guard
struct LogGuard {
    ctx: Context,
    status: Option<u16>,
}

impl Drop for LogGuard {
    fn drop(&mut self) {
        let status = self.status;
        let check = self.ctx.check();
        let client_left = RequestEnd::of(&self.ctx) == Some(RequestEnd::Disconnected);
        println!("   status: {status:?}, check: {check:?}, client_left: {client_left}");
    }
}
// ANCHOR_END: guard

// ANCHOR: panic
async fn run_handler(request: Request, next: Next) -> Response {
    match AssertUnwindSafe(next.run(request)).catch_unwind().await {
        Ok(response) => response,
        Err(_panic) => StatusCode::INTERNAL_SERVER_ERROR.into_response(), // 500
    }
}
// ANCHOR_END: panic

// ANCHOR: log
async fn log(ctx: Context, request: Request, next: Next) -> Response {
    let mut guard = LogGuard { ctx, status: None };
    let response = run_handler(request, next).await;
    guard.status = Some(response.status().as_u16()); // skipped if the handler is dropped
    response
}
// ANCHOR_END: log

async fn handle(ctx: Context, uri: Uri) -> Response {
    match uri.path() {
        "/responds" => StatusCode::OK.into_response(),
        "/panics" => panic!("a bug in the handler"),
        "/obeys" => ctx.done().await.into_response(),
        "/passes-on" => StatusCode::GATEWAY_TIMEOUT.into_response(),
        _ => {
            sleep(secs(60)).await;
            StatusCode::OK.into_response()
        }
    }
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    stage::run(async {
        let server = Server::of(handle.layer(from_fn(log)), secs(5));
        for (case, path, patience) in [
            ("1. The handler responds.", "/responds", 2),
            ("2. The handler panics.", "/panics", 2),
            ("3. The client leaves.", "/slow", 2),
            ("4. The handler ignores its deadline.", "/slow", 6),
            ("5. The handler returns at its deadline.", "/obeys", 6),
            (
                "6. The handler passes on another service's 504.",
                "/passes-on",
                2,
            ),
        ] {
            println!("{case}");
            let client = server.get(path).await;
            wait(secs(patience)).await;
            client.leave().await;
        }
    });
}
