//! Why a request has no answer.

use std::iter::successors;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::UrlFault;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A context was cancelled, or its deadline passed.
    #[error(transparent)]
    Done(#[from] ctxtree::Error),
    #[error("overloaded: the work was not started")]
    Refused,
    /// A write was cut short after it may have been sent.
    #[error("outcome unknown: the write may or may not have happened")]
    OutcomeUnknown(#[source] Box<Error>),
    #[error("{0} failed")]
    Failed(&'static str, #[source] Cause),
    /// It never quotes the URL, nor a parser's complaint about it: either may show a password.
    #[error("the {0} URL {1}")]
    BadUrl(&'static str, UrlFault),
}

impl Error {
    pub(super) fn postgres(cause: impl Into<Cause>) -> Error {
        Error::Failed("PostgreSQL", cause.into())
    }

    pub(super) fn redis(cause: redis::RedisError) -> Error {
        // Its text includes its source, which would be shown twice.
        Error::Failed("Redis", cause.to_string().into())
    }

    pub(super) fn api(cause: reqwest::Error) -> Error {
        Error::Failed("the REST API", cause.without_url().into())
    }

    /// For the log. The client is told only the first part.
    pub(super) fn with_causes(&self) -> String {
        let chain = successors(Some(self as &dyn std::error::Error), |error| error.source());
        Vec::from_iter(chain.map(ToString::to_string)).join(": ")
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self {
            Error::Done(done) => return done.into_response(),
            Error::Refused => StatusCode::SERVICE_UNAVAILABLE,
            Error::OutcomeUnknown(_) | Error::Failed(..) | Error::BadUrl(..) => {
                StatusCode::BAD_GATEWAY
            }
        };
        (status, self.to_string()).into_response()
    }
}
