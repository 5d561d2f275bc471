//! `serve` runs a service until `stop` is ready. Every deployment brings a burst of 503s, and now
//! and then the old process hangs until it is killed.
//!
//! Repair it. It serves for as long as `stop` is not ready, with `TIME_LIMIT` for each request.
//! From that moment:
//! - it accepts no more connections, and the running requests have `GRACE` to finish;
//! - then their contexts are cancelled through `shutdown`, and they have `CLEAN_UP` to respond;
//! - it returns `Cleanly` as soon as no request is left, or `LeavingRequests` when both periods
//!   are over.
#![allow(dead_code, reason = "the starter does not use all that the task names")]

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use ctxtree::server::ContextLayer;

pub const TIME_LIMIT: Duration = Duration::from_secs(30);
pub const GRACE: Duration = Duration::from_secs(10);
pub const CLEAN_UP: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq)]
pub enum Stopped {
    Cleanly,
    LeavingRequests,
}

/// The process exits when this returns.
pub async fn serve(
    listener: impl Listener<Addr = SocketAddr>,
    routes: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<Stopped> {
    let layer = ContextLayer::new(TIME_LIMIT).with_wind_down(CLEAN_UP);
    let shutdown = layer.shutdown();
    axum::serve(listener, routes.layer(layer))
        .with_graceful_shutdown(async move {
            stop.await;
            // axum does not tell the handlers, so we do.
            shutdown.cancel();
        })
        .await?;
    Ok(Stopped::Cleanly)
}
