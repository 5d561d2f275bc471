//! Contexts and their errors in axum handlers.

use std::fmt;

use axum_core::extract::FromRequestParts;
use axum_core::response::{IntoResponse, Response};
use http::StatusCode;
use http::request::Parts;

use super::answer::status_of;
use crate::cause::Cause;
use crate::context::Context;
use crate::error::Error;

/// Gives a handler the request's context. Needs the feature `axum`.
///
/// Middleware passes a value down by putting a child context in its place.
///
/// # Examples
///
/// ```
/// use axum::extract::Request;
/// use ctxtree::Context;
///
/// struct User(&'static str);
///
/// async fn authenticate(ctx: Context, mut request: Request) -> Request {
///     request.extensions_mut().insert(ctx.with_value(User("ada")));
///     request
/// }
///
/// let app: axum::Router = axum::Router::new().layer(axum::middleware::map_request(authenticate));
/// ```
impl<S: Sync> FromRequestParts<S> for Context {
    type Rejection = MissingLayer;

    async fn from_request_parts(parts: &mut Parts, _state: &S) -> Result<Context, MissingLayer> {
        parts.extensions.get().cloned().ok_or(MissingLayer)
    }
}

/// A handler asked for a [`Context`], but no [`ContextLayer`](super::ContextLayer)
/// wraps its route. The response is a 500 that says so. Needs the feature `axum`.
///
/// # Examples
///
/// ```
/// use axum::extract::FromRequestParts;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let (mut parts, ()) = http::Request::new(()).into_parts();
/// let missing = ctxtree::Context::from_request_parts(&mut parts, &()).await.unwrap_err();
/// assert!(missing.to_string().contains("ContextLayer"));
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingLayer;

impl fmt::Display for MissingLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(super::NO_LAYER)
    }
}

impl std::error::Error for MissingLayer {}

impl IntoResponse for MissingLayer {
    fn into_response(self) -> Response {
        (StatusCode::INTERNAL_SERVER_ERROR, self.to_string()).into_response()
    }
}

/// Lets a handler use `?`: a passed deadline is 504, and a cancel is 503, which only
/// a client that is still there can read. Needs the feature `axum`.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        ended(self, self.to_string())
    }
}

/// The status is that of its [`kind`](Cause::kind). The client reads the error that was
/// given, if there was one, and never a file and line. Needs the feature `axum`.
impl IntoResponse for Cause {
    fn into_response(self) -> Response {
        ended(self.kind(), self.for_a_client())
    }
}

fn ended(error: Error, text: String) -> Response {
    let mut response = (status_of(error), text).into_response();
    // From this the layer makes a gRPC status, if the request was gRPC.
    response.extensions_mut().insert(error);
    response
}
