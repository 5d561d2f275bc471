//! The contexts of one request, as its handler begins.

#[path = "parts/stage.rs"]
mod stage;

use axum::extract::Request;
use axum::handler::Handler;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use ctxtree::Context;
use stage::{Server, millis, secs, wait};
use tokio::time::sleep;

struct Country(&'static str);

// ctxvet: allow(context-not-first) the context is what it prints, not what it runs under
fn show(depth: usize, label: &str, ctx: &Context) {
    let country = ctx.value().map_or("no country", |Country(name)| name);
    let (state, tone) = match ctx.check() {
        Ok(()) => (format!("{:?} left", ctx.remaining().unwrap()), "live"),
        Err(_) => ("done".to_owned(), "done"),
    };
    println!(
        "{}{label} | {state}, {country} | {tone}",
        "  ".repeat(depth)
    );
}

async fn locate(ctx: Context, mut request: Request, next: Next) -> Response {
    let (lookup, _guard) = ctx.with_timeout(millis(500));
    lookup.run(sleep(millis(200))).await.unwrap();
    show(0, "request", &ctx);
    show(1, "lookup", &lookup);
    request
        .extensions_mut()
        .insert(ctx.with_value(Country("France")));
    next.run(request).await
}

async fn handle(ctx: Context) {
    show(1, "handler", &ctx);
}

fn main() {
    stage::run(async {
        let server = Server::of(handle.layer(from_fn(locate)), secs(30));
        let _client = server.get("/").await;
        wait(secs(1)).await;
    });
}
