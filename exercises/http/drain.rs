//! `serve` runs a service until `stop` is ready. Every deployment causes many 503s, and sometimes
//! the old process hangs until it is killed.
//!
//! Repair it. It serves until `stop` is ready, with `TIME_LIMIT` for each request. From then on:
//! - it accepts no more connections, and the running requests have `GRACE` to finish;
//! - then their contexts are cancelled through `shutdown`, and it waits up to `CLEAN_UP` more;
//! - it returns `Cleanly` as soon as no request is left, or `LeavingRequests` when both periods
//!   are over.
//!
//! You may assume that a handler responds within 0.5 s after its context is done, and that no
//! response body is a stream. A client may be slower. You may not use ctxtree's `Shutdown::serve`,
//! because it is what you are building.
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

/// The process exits when this returns, so tasks that are still running do no harm.
pub async fn serve(
    listener: impl Listener<Addr = SocketAddr>,
    routes: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<Stopped> {
    // The wind-down gives a cancelled handler all of `CLEAN_UP` to respond. You can keep it.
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
