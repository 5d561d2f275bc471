//! The axum server, which passes the numbers on as they come.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::{Router, routing::get};
use ctxtree::Context;
use ctxtree::client::{CallError, ClientService};
use futures_util::TryStreamExt;
use tonic::transport::{Channel, Endpoint};

use crate::rpc;

pub fn app(back_port: u16) -> anyhow::Result<Router> {
    let back = Endpoint::from_shared(format!("http://127.0.0.1:{back_port}"))?;
    let routes = Router::new().route("/count/{up_to}", get(count));
    Ok(routes.with_state(back.connect_lazy()))
}

async fn count(
    ctx: Context,
    State(back): State<Channel>,
    Path(up_to): Path<u64>,
) -> Result<Body, CallError> {
    let numbers = rpc::count(ClientService::new(&ctx, back), up_to).await?;
    Ok(Body::from_stream(numbers.map_ok(|n| format!("{n}\n"))))
}
