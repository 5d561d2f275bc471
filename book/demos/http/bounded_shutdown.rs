//! A shutdown that neither a handler nor a client can hold up.

#[path = "parts/stage.rs"]
mod stage;

use std::future::pending;

use axum::{Router, routing::get};
use ctxtree::server::ContextLayer;
use stage::{Server, elapsed, secs, wait};
use tokio::time::sleep;

async fn never_responds() {
    pending().await
}

fn main() {
    stage::run(async {
        let (server, listener) = Server::listen();
        let stop = sleep(secs(1));
        tokio::spawn(async {
            // ANCHOR: shown
            let layer = ContextLayer::new(secs(300));
            let shutdown = layer.shutdown();
            let app = Router::new().route("/", get(never_responds)).layer(layer);
            let stopped = shutdown.serve(listener, app, stop, secs(10)).await;
            println!("serve returned {stopped:?} at {:?}", elapsed());
            // ANCHOR_END: shown
        });
        let (mut patient, mut stalled) = (server.get("/").await, server.connect());
        stalled.send("GET / HTTP/1.1\r\nhost: loc").await;
        let (reply, took) = patient.reply_within(secs(20)).await;
        println!("the first client got {} at {took:?}", reply.status);
        wait(secs(1)).await;
    });
}
