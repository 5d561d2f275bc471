//! Two processes: an axum server that streams what it gets from a tonic server. The
//! deadline, a disconnect and a shutdown each reach across both.
//!
//! Run `cargo run -p ctxtree --all-features --example two_hops -- ARGUMENTS` twice, first with
//! `back 4001` and then with `front 4000 4001`. Watch both logs as you try:
//!
//! ```text
//! curl localhost:4000/count/5                                  # whole
//! curl localhost:4000/count/99                                 # broken at the limit
//! curl localhost:4000/count/99 --header 'grpc-timeout: 500m'   # broken sooner
//! curl localhost:4000/count/99 --max-time 1                    # both see the client leave
//! ```
//!
//! SIGTERM drains either process.

mod back;
mod front;
mod rpc;

use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::{Context as _, bail};
use ctxtree::server::ContextLayer;
use tokio::net::TcpListener;
use tracing::{Level, info};

const TIME_LIMIT: Duration = Duration::from_secs(3);
const GRACE: Duration = Duration::from_secs(1);

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().with_max_level(Level::INFO).init();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (port, app) = match &arguments[..] {
        [role, port] if role == "back" => (port, back::app()),
        [role, port, back] if role == "front" => (port, front::app(parse_port(back)?)?),
        _ => bail!("the arguments are `back PORT`, or `front PORT BACK_PORT`"),
    };

    #[cfg(unix)]
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut signal = tokio::signal::windows::ctrl_c()?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, parse_port(port)?)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
    info!("listening on {}", listener.local_addr()?);

    let layer = ContextLayer::new(TIME_LIMIT);
    let (shutdown, app) = (layer.shutdown(), app.layer(layer));
    let stopped = shutdown.serve(listener, app, signal.recv(), GRACE).await;
    info!(?stopped);
    Ok(())
}

fn parse_port(text: &str) -> anyhow::Result<u16> {
    let port = text.parse();
    port.with_context(|| format!("`{text}` is not a port number"))
}
