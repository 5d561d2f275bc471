//! The failure of an outgoing call.

use std::error::Error as StdError;
use std::fmt;

use crate::cause::BoxError;
use crate::error::Error;

/// Lets a handler use `?` on a call through hyper, reqwest or tonic. The client's own
/// error is its [`source`](StdError::source).
///
/// With the feature `axum` it is a response: 504 or 503 if [`Error::find`] finds a
/// context's error in it, and otherwise 502, with none of the other side's text.
///
/// # Examples
///
/// ```
/// use axum::response::IntoResponse;
/// use ctxtree::client::CallError;
/// use tonic::Status;
///
/// let status_of = |status: Status| CallError::from(status).into_response().status();
/// assert_eq!(status_of(Status::deadline_exceeded("too slow")), 504);
/// assert_eq!(status_of(Status::internal("disk full")), 502);
/// ```
#[derive(Debug)]
pub struct CallError(BoxError);

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an outgoing call failed")
    }
}

impl StdError for CallError {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.0)
    }
}

impl From<BoxError> for CallError {
    fn from(error: BoxError) -> CallError {
        CallError(error)
    }
}

impl From<Error> for CallError {
    fn from(error: Error) -> CallError {
        CallError(error.into())
    }
}

#[cfg(feature = "reqwest")]
impl From<reqwest::Error> for CallError {
    fn from(error: reqwest::Error) -> CallError {
        CallError(error.into())
    }
}

#[cfg(feature = "tonic")]
impl From<tonic::Status> for CallError {
    fn from(status: tonic::Status) -> CallError {
        CallError(status.into())
    }
}

#[cfg(feature = "axum")]
impl axum_core::response::IntoResponse for CallError {
    fn into_response(self) -> axum_core::response::Response {
        if let Some(error) = Error::find(&self) {
            return error.into_response();
        }
        #[cfg(feature = "tracing")]
        tracing::warn!(target: "ctxtree::client", error = &*self.0, "{self}");
        (http::StatusCode::BAD_GATEWAY, self.to_string()).into_response()
    }
}
