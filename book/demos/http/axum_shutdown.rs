//! What axum's graceful shutdown does to a request that is running.

#[path = "parts/stage.rs"]
mod stage;
#[path = "parts/two_requests.rs"]
mod two_requests;

use std::net::SocketAddr;

use axum::serve::Listener;
use ctxtree::server::ContextLayer;
use stage::{Server, elapsed, secs, wait};
use tokio::time::sleep;
use two_requests::routes;

// ANCHOR: shown
async fn serve(
    listener: impl Listener<Addr = SocketAddr>, // the server's socket
    stop: impl Future<Output = ()> + Send + 'static,
) {
    let layer = ContextLayer::new(secs(300));
    let server = axum::serve(listener, routes().layer(layer));
    server.with_graceful_shutdown(stop).await.unwrap();
    println!("{:?}: no request is left", elapsed());
}
// ANCHOR_END: shown

fn main() {
    stage::run(async {
        let (server, listener) = Server::listen();
        tokio::spawn(serve(listener, sleep(secs(1))));
        let _clients = [server.get("/short").await, server.get("/long").await];
        wait(secs(50)).await;
    });
}
