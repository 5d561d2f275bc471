//! The number that ties a request's log lines, its call to the REST API and its response together.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use ctxtree::Context;

pub const HEADER: &str = "x-request-id";

pub struct RequestId(u64);

impl RequestId {
    pub fn of(ctx: &Context) -> Option<u64> {
        ctx.value().map(|RequestId(id)| *id)
    }
}

pub async fn assign(ctx: Context, mut request: Request, next: Next) -> Response {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let id = NEXT.fetch_add(1, Ordering::Relaxed);
    let ctx = ctx.with_value(RequestId(id));
    request.extensions_mut().insert(ctx);
    let mut response = next.run(request).await;
    response.headers_mut().insert(HEADER, id.into());
    response
}
