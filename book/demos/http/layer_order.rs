//! Middleware that adds a locale to the request's context.

#[path = "parts/stage.rs"]
mod stage;

use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::{Router, routing::get};
use ctxtree::Context;
use ctxtree::server::ContextLayer;
use stage::{Server, secs};

// ANCHOR: shown
struct Locale(&'static str);

async fn localise(ctx: Context, mut request: Request, next: Next) -> Response {
    let asked = request.headers().get("accept-language");
    if asked.is_some_and(|language| language == "fr") {
        let ctx = ctx.with_value(Locale("fr"));
        request.extensions_mut().insert(ctx);
    }
    next.run(request).await
}

async fn greet(ctx: Context) -> &'static str {
    match ctx.value::<Locale>() {
        Some(Locale("fr")) => "bonjour",
        _ => "hello",
    }
}

fn app() -> Router {
    Router::new()
        .route("/", get(greet))
        .layer(ContextLayer::new(secs(30)))
        .layer(from_fn(localise))
}
// ANCHOR_END: shown

fn repaired_app() -> Router {
    // ANCHOR: repaired
    Router::new()
        .route("/", get(greet))
        .layer(from_fn(localise)) // runs second
        .layer(ContextLayer::new(secs(30))) // runs first
    // ANCHOR_END: repaired
}

fn main() {
    stage::run(async {
        let server = Server::start(app());
        let mut client = server.get_with("/", &["accept-language: fr"]).await;
        println!("{}", client.reply());

        let server = Server::start(repaired_app());
        let mut client = server.get_with("/", &["accept-language: fr"]).await;
        assert_eq!(client.reply().to_string(), r#"200 "bonjour""#);
    });
}
