// kit: stack
//! A timeout counts the wait for a permit from an outer `Router::layer`.

#[path = "parts/three_requests.rs"]
mod three_requests;

use axum::http::StatusCode;
use three_requests::{routes, secs, three_at_once};
use tower::limit::GlobalConcurrencyLimitLayer;
use tower_http::timeout::TimeoutLayer;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let timeout = TimeoutLayer::with_status_code(StatusCode::GATEWAY_TIMEOUT, secs(5));
    let limit = GlobalConcurrencyLimitLayer::new(1);

    let app = routes().layer(limit).layer(timeout);
    println!("two calls: {}", three_at_once(app).await);
    // ANCHOR_END: shown
}
