//! A shutdown on `axum::serve` that drains, cancels, and then gives up.

#[path = "parts/stage.rs"]
mod stage;
#[path = "parts/two_requests.rs"]
mod two_requests;

use std::net::SocketAddr;

use axum::serve::Listener;
use ctxtree::server::ContextLayer;
use stage::{Server, elapsed, secs, wait};
use tokio::sync::oneshot;
use tokio::time::sleep;
use two_requests::routes;

// ANCHOR: shown
async fn serve(
    listener: impl Listener<Addr = SocketAddr>,
    stop: impl Future<Output = ()> + Send + 'static,
) {
    let layer = ContextLayer::new(secs(300));
    let shutdown = layer.shutdown();
    let (start_drain, drain_started) = oneshot::channel();

    let server = axum::serve(listener, routes().layer(layer));
    let server = server.with_graceful_shutdown(async {
        let _ = drain_started.await; // an error means only that the sender was dropped
    });

    let phases = async {
        stop.await;

        println!("{:?}: phase 1, drain", elapsed());
        let _ = start_drain.send(());
        sleep(secs(10)).await; // the grace period

        println!("{:?}: phase 2, cancel", elapsed());
        shutdown.cancel();
        sleep(secs(2)).await; // time to send the 503s
    };

    tokio::select! {
        _ = server => println!("{:?}: no request is left", elapsed()),
        () = phases => println!("{:?}: phase 3, give up", elapsed()),
    }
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
