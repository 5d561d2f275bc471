//! Embedded servers that speak the real protocols on loopback, so that the service's drivers,
//! pool and cancel logic are the same with and without real ones. They know only what the
//! service sends.

mod api;
mod postgres;
mod redis;

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::service::listen;

/// It takes no more connections once it is dropped.
pub struct StandIn {
    pub url: String,
    _server: AbortOnDropHandle<()>,
}

pub fn postgres() -> Result<StandIn> {
    start("postgres://gateway@", postgres::serve)
}

pub fn redis() -> Result<StandIn> {
    start("redis://", redis::serve)
}

pub fn api() -> Result<StandIn> {
    start("http://", api::serve)
}

fn start<F>(scheme: &str, serve: fn(TcpListener) -> F) -> Result<StandIn>
where
    F: Future<Output = ()> + Send + 'static,
{
    let listener = listen(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let listener = listener.context("cannot listen on loopback")?;
    Ok(StandIn {
        url: format!("{scheme}{}/", listener.local_addr()?),
        _server: AbortOnDropHandle::new(tokio::spawn(serve(listener))),
    })
}
