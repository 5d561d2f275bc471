//! `count` is middleware that runs inside a `ContextLayer`. During the last outage its dashboard
//! showed almost no traffic, and `client_left` has always been zero.
//!
//! Repair it, so that each request adds one to exactly one counter, when its handler has ended.
//! It returns the handler's response unchanged.
//!
//! If the handler responds, the counter is:
//! - `served` for a status below 500;
//! - `timed_out` for a 504 when the context's error is `DeadlineExceeded`;
//! - `cancelled` for a 503 when the context's error is `Canceled`;
//! - `failed` in every other case.
//!
//! If the handler panics, the counter is `failed`.
//!
//! If the handler is dropped, for any reason, the counter is the first of these that fits:
//! - `client_left` when `RequestEnd::of` gives `Disconnected`;
//! - `timed_out` when the context's error is `DeadlineExceeded`;
//! - `cancelled` in every other case, even if the context is still live.
//!
//! "The context's error" is what `ctx.check()` returns. After a cancel it stays `Canceled`, even
//! when the deadline has passed too.
//!
//! Count a dropped handler after its destructors have run. (No task is needed. If you choose to run
//! the handler in a task, you may count as soon as you have aborted that task.)

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use ctxtree::server::RequestEnd;
use ctxtree::{Context, Error};

#[derive(Default)]
pub struct Counters {
    pub served: AtomicU64,
    pub client_left: AtomicU64,
    pub cancelled: AtomicU64,
    pub timed_out: AtomicU64,
    pub failed: AtomicU64,
}

pub async fn count(
    ctx: Context,
    State(counters): State<Arc<Counters>>,
    request: Request,
    next: Next,
) -> Response {
    let response = next.run(request).await;
    let left = RequestEnd::of(&ctx) == Some(RequestEnd::Disconnected);
    let counter = match ctx.check() {
        Err(Error::Canceled) if left => &counters.client_left,
        Err(Error::Canceled) => &counters.cancelled,
        Err(Error::DeadlineExceeded) => &counters.timed_out,
        Ok(()) if response.status().is_server_error() => &counters.failed,
        Ok(()) => &counters.served,
    };
    counter.fetch_add(1, Relaxed);
    response
}
