//! Three requests that arrive together at a slow handler.

use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::{Router, routing::get};
use futures::future::join_all;
use tokio::time::{Instant, sleep};
use tower::ServiceExt;

pub fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub fn routes() -> Router {
    Router::new().route("/", get(|| sleep(secs(4))))
}

pub async fn three_at_once(app: Router) -> String {
    let began = Instant::now();
    let client = async |_| {
        let Ok(response) = app.clone().oneshot(Request::new(Body::empty())).await;
        format!("{} at {:?}", response.status().as_u16(), began.elapsed())
    };
    join_all((0..3).map(client)).await.join(", ")
}
