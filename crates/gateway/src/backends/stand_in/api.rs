//! The other team's REST API.

use std::time::Duration;

use axum::extract::Path;
use axum::routing::get;
use axum::{Json, Router};
use tokio::net::TcpListener;

const LATENCY: Duration = Duration::from_millis(20);

pub async fn serve(listener: TcpListener) {
    let router = Router::new().route("/reviews/{product}", get(stars));
    let _never_fails = axum::serve(listener, router).await;
}

async fn stars(Path(product): Path<u32>) -> Json<u32> {
    tokio::time::sleep(LATENCY).await;
    Json(1 + product % 5)
}
