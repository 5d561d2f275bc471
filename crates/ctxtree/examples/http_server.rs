//! An axum server whose handlers stop when the client leaves, the time is up, or
//! Ctrl-C's grace period runs out.
//!
//! `cargo run -p ctxtree --features serve,tracing --example http_server [PORT]`, then try:
//!
//! ```text
//! curl localhost:3000/work/1
//! curl localhost:3000/work/9 --max-time 1
//! curl localhost:3000/work/9 --header 'grpc-timeout: 500m'
//! ```

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Context as _;
use axum::extract::{Path, Request};
use axum::{Router, middleware, routing::get};
use ctxtree::server::{CleanUp, ContextLayer};
use ctxtree::{Context, Error};
use tokio::net::TcpListener;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const GRACE: Duration = Duration::from_secs(2);
const CLEAN_UP: Duration = Duration::from_secs(1);

struct RequestId(u64);

async fn add_request_id(ctx: Context, mut request: Request) -> Request {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let id = RequestId(NEXT.fetch_add(1, Relaxed));
    request.extensions_mut().insert(ctx.with_value(id));
    request
}

async fn work(ctx: Context, Path(seconds): Path<u64>) -> Result<&'static str, Error> {
    // A line after the `?` would not run if the client left. This does.
    let _release = CleanUp::new(&ctx, CLEAN_UP, async |ctx| {
        tracing::info!(id = ctx.value::<RequestId>().map(|id| id.0), "cleaned up");
    });
    ctx.sleep(Duration::from_secs(seconds)).await?;
    Ok("done\n")
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().init();
    let port = std::env::args()
        .nth(1)
        .map_or(Ok(3000), |port| port.parse());
    let port = port.context("the argument must be a port number")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    println!("listening on {}", listener.local_addr()?);

    let layer = ContextLayer::new(TIME_LIMIT);
    let shutdown = layer.shutdown();
    // The layer added last runs first.
    let app = Router::new()
        .route("/work/{seconds}", get(work))
        .layer(middleware::map_request(add_request_id))
        .layer(layer);

    let stop = tokio::signal::ctrl_c();
    let stopped = shutdown.serve(listener, app, stop, GRACE).await;
    println!("stopped: {stopped:?}");
    Ok(())
}
