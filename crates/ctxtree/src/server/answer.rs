//! The responses that the layer writes itself, in the request's protocol.

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use http_body::Frame;

use crate::cause::BoxError;
use crate::error::Error;
use crate::grpc;
use crate::grpc_timeout::Malformed;

#[derive(Clone, Copy)]
pub(super) enum Protocol {
    Http,
    Grpc,
}

impl Protocol {
    #[inline]
    pub(super) fn of(request: &HeaderMap) -> Protocol {
        match grpc::is_grpc(request) {
            true => Protocol::Grpc,
            false => Protocol::Http,
        }
    }

    pub(super) fn malformed(self, malformed: Malformed) -> Response<String> {
        match self {
            Protocol::Http => text(StatusCode::BAD_REQUEST, format!("{malformed}\n")),
            Protocol::Grpc => trailers_only(grpc::status(grpc::INTERNAL, &malformed.to_string())),
        }
    }

    pub(super) fn ended(self, error: Error) -> Response<String> {
        match self {
            Protocol::Http => text(status_of(error), error.to_string()),
            Protocol::Grpc => trailers_only(grpc_status_of(error)),
        }
    }

    /// axum middleware answers a context's error in plain text, which a gRPC client
    /// would try to decode as a message.
    pub(super) fn restate<B>(self, response: &Response<B>) -> Option<Response<String>> {
        match self {
            Protocol::Http => None,
            Protocol::Grpc => Some(self.ended(*response.extensions().get()?)),
        }
    }

    /// The last frame of a body that was cut off.
    pub(super) fn broken_body(self, error: Error) -> Result<Frame<Bytes>, BoxError> {
        match self {
            Protocol::Http => Err(error.into()),
            Protocol::Grpc => Ok(Frame::trailers(grpc_status_of(error))),
        }
    }
}

pub(super) fn status_of(error: Error) -> StatusCode {
    match error {
        Error::Canceled => StatusCode::SERVICE_UNAVAILABLE,
        Error::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
    }
}

/// A client that can read this did not cancel, so for a cancel it is told to try elsewhere.
fn grpc_status_of(error: Error) -> HeaderMap {
    let code = match error {
        Error::Canceled => grpc::UNAVAILABLE,
        Error::DeadlineExceeded => grpc::DEADLINE_EXCEEDED,
    };
    grpc::status(code, &error.to_string())
}

fn text(status: StatusCode, text: String) -> Response<String> {
    let mut response = Response::new(text);
    *response.status_mut() = status;
    let plain_text = HeaderValue::from_static("text/plain; charset=utf-8");
    response.headers_mut().insert(CONTENT_TYPE, plain_text);
    response
}

fn trailers_only(mut status: HeaderMap) -> Response<String> {
    status.insert(CONTENT_TYPE, HeaderValue::from_static(grpc::MEDIA_TYPE));
    let mut response = Response::default();
    *response.headers_mut() = status;
    response
}
