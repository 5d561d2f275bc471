//! What the layers need of gRPC's wire format, which is too little to need tonic for.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue};

pub(crate) const MEDIA_TYPE: &str = "application/grpc";
const STATUS: &str = "grpc-status";

pub(crate) const DEADLINE_EXCEEDED: u16 = 4;
pub(crate) const INTERNAL: u16 = 13;
pub(crate) const UNAVAILABLE: u16 = 14;

/// gRPC-Web does not count: it has its trailers inside the body.
#[inline]
pub(crate) fn is_grpc(headers: &HeaderMap) -> bool {
    let media_type = headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes);
    let rest = media_type.and_then(|value| value.strip_prefix(MEDIA_TYPE.as_bytes()));
    matches!(rest, Some([] | [b'+' | b';', ..]))
}

pub(crate) fn is_failure(trailers: &HeaderMap) -> bool {
    trailers.get(STATUS).is_some_and(|code| code != "0")
}

/// `message` is the library's own text, none of which needs escaping.
pub(crate) fn status(code: u16, message: &str) -> HeaderMap {
    let message = HeaderValue::from_str(message).expect("the message is printable ASCII");
    let mut headers = HeaderMap::new();
    headers.insert(STATUS, code.into());
    headers.insert("grpc-message", message);
    headers
}
