//! Two requests are running at the signal, under three kinds of shutdown.

#[path = "parts/stage.rs"]
mod stage;

use std::time::Duration;

use axum::Router;
use axum::http::Uri;
use ctxtree::server::ContextLayer;
use ctxtree::{Context, Error};
use stage::{Server, secs, wait};
use tokio::sync::oneshot;
use tokio::time::sleep;

async fn work(ctx: Context, uri: Uri) -> Result<(), Error> {
    ctx.run(sleep(secs(uri.path()[1..].parse().unwrap()))).await
}

async fn record(name: &str, grace: Option<Duration>) {
    let (server, listener) = Server::listen();
    let layer = ContextLayer::new(secs(300));
    let shutdown = layer.shutdown();
    let (signal, signalled) = oneshot::channel();
    let serve = axum::serve(listener, Router::new().fallback(work).layer(layer));
    let serve = serve.with_graceful_shutdown(async move {
        signalled.await.unwrap();
        if let Some(grace) = grace {
            shutdown.cancel_after(grace);
        }
    });
    tokio::spawn(serve.into_future());

    let clients = [
        ("5 s", server.get("/5").await),
        ("40 s", server.get("/40").await),
    ];
    wait(secs(1)).await;
    signal.send(()).unwrap();
    // Lets the server act on the signal before any more time passes.
    grader::stepped::advance(Duration::ZERO).await;
    let mut end = 1000;
    for (kind, mut client) in clients {
        let (reply, took) = client.reply_within(secs(50)).await;
        end += took.as_millis();
        let tone = match (kind, reply.status) {
            ("5 s", 200) => "live",
            ("40 s", 503) => "done",
            _ => "bad",
        };
        println!("{name}: {kind} | 0 | {end} | {} | {tone}", reply.status);
    }
}

fn main() {
    stage::run(async {
        record("never", None).await;
        record("immediately", Some(secs(0))).await;
        record("later", Some(secs(10))).await;
    });
}
