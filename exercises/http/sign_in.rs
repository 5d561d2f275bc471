//! `authenticate` is middleware that runs inside a `ContextLayer`. Write it, and write `user`.
//!
//! - If the request's bearer token has a session, it runs the handler. The handler's context has
//!   the request's values, deadline and cancellation, and `user` finds the name in it. It returns
//!   the handler's response, even if that comes after the context is done.
//! - If there is no token, or the token has no session, it answers 401.
//! - If the lookup fails or reaches `LOOKUP_LIMIT`, it answers 503.
//! - If the request's context is done before the lookup has finished, it answers with that error
//!   at once.
//!
//! If the lookup finishes at the same moment as its limit or the context, either may count as the
//! first. The handler runs only if the token has a session. No value that other code adds, of
//! any type, can change the user, because other code cannot name the key.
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
