//! `authenticate` is middleware that runs inside a `ContextLayer`. Write it, and `user`.
//!
//! - If the request's bearer token has a session, it runs the handler. The handler's context has
//!   the request's values, deadline and cancellation, and `user` finds the name in it. The
//!   handler's response is passed on, even if it comes after that context is done.
//! - With no token, or one that has no session, it answers 401.
//! - If the lookup fails, or takes `LOOKUP_LIMIT`, it answers 503.
//! - If the request's context ends during the lookup, it answers with that error at once.
//!
//! The handler runs only in the first case. No value that other code adds, of whatever type, can
//! change the user, because other code cannot even name the key.
#![allow(unused, reason = "until you have written it")]

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{Response, Result};
use ctxtree::Context;

const LOOKUP_LIMIT: Duration = Duration::from_secs(1);

pub trait Sessions: Send + Sync + 'static {
    /// The name of the user who holds `token`, if anybody does.
    fn look_up(&self, token: &str) -> impl Future<Output = io::Result<Option<String>>> + Send;
}

/// Who made the request, if it has been through `authenticate`.
pub fn user(ctx: &Context) -> Option<&str> {
    todo!("find the name that `authenticate` left in the context")
}

pub async fn authenticate(
    ctx: Context,
    State(sessions): State<Arc<impl Sessions>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    todo!("look up the token, and run `next` with the user in the request's context")
}

fn bearer_token(request: &Request) -> Option<&str> {
    let header = request.headers().get("authorization")?;
    header.to_str().ok()?.strip_prefix("Bearer ")
}
