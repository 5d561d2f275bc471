//! `with_limits` protects a file service. It has a timeout and a concurrency limit, yet requests
//! wait far longer than the timeout, and some downloads never end.
//!
//! Repair it with the layers of `tower` and `tower_http`, so that:
//! - at most `limits.handlers` handlers run at once, over all routes and the router's fallback.
//!   Other requests wait, in the order of their arrival;
//! - a request may wait `limits.head` for its response's head, counted from its arrival. When
//!   that time is over, it gets a 503;
//! - a request's body or a response's body fails when its reader has waited `limits.silence` for
//!   the next piece;
//! - a response's body may last `limits.download`, counted from the head. When that time is over,
//!   the body fails.
//!
//! Nothing else cuts a request short.

#![allow(dead_code)]

use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use tower::ServiceBuilder;
use tower::limit::ConcurrencyLimitLayer;
use tower_http::timeout::TimeoutLayer;

pub struct Limits {
    pub handlers: usize,
    pub head: Duration,
    pub silence: Duration,
    pub download: Duration,
}

pub fn with_limits(routes: Router, limits: Limits) -> Router {
    let timeout = TimeoutLayer::with_status_code(StatusCode::SERVICE_UNAVAILABLE, limits.head);
    routes.layer(
        ServiceBuilder::new()
            .layer(timeout)
            .layer(ConcurrencyLimitLayer::new(limits.handlers)),
    )
}
