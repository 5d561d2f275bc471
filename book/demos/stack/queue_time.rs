// kit: stack
//! In one builder, a timeout does not count the wait for a permit.

#[path = "parts/three_requests.rs"]
mod three_requests;

use axum::http::StatusCode;
use three_requests::{routes, secs, three_at_once};
use tower::ServiceBuilder;
use tower::limit::GlobalConcurrencyLimitLayer;
use tower_http::timeout::TimeoutLayer;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let timeout = TimeoutLayer::with_status_code(StatusCode::GATEWAY_TIMEOUT, secs(5));
    let limit = GlobalConcurrencyLimitLayer::new(1);

    let both = ServiceBuilder::new().layer(timeout).layer(limit);
    let app = routes().layer(both);
    println!("one builder: {}", three_at_once(app).await);
    // ANCHOR_END: shown
}
