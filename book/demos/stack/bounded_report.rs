// kit: stack
//! A timeout and a deadline on a response's body.

#[path = "parts/report.rs"]
mod report;

use axum::{Router, routing::get};
use report::{fetch, report, secs};
use tower_http::timeout::{ResponseBodyDeadlineLayer, ResponseBodyTimeoutLayer};

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let routes = || Router::new().route("/", get(report));

    print!("5 s for each piece: ");
    fetch(routes().layer(ResponseBodyTimeoutLayer::new(secs(5)))).await;

    print!("5 s for the whole body: ");
    fetch(routes().layer(ResponseBodyDeadlineLayer::new(secs(5)))).await;
    // ANCHOR_END: shown
}
