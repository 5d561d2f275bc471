//! Holding a request's context open until the response's body has been sent.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use bytes::Bytes;
use http::Response;
use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;

use super::answer::Protocol;
use super::end::RequestEnd;
use super::request::RequestGuard;
use crate::cause::BoxError;
use crate::error::Error;
use crate::grpc;

pin_project! {
    /// The response body of a [`ContextService`](super::ContextService): the inner
    /// service's own, which keeps the request's context live while it streams.
    ///
    /// It fails if it outlasts the wind-down, or ends after the context has and may
    /// therefore have been cut short: see [`EndsCleanly`]. The error is the context's,
    /// or for a gRPC request a status in the trailers.
    ///
    /// # Examples
    ///
    /// ```
    /// # use ctxtree::server::ContextLayer;
    /// # use tower::{Layer, Service};
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// # let layer = ContextLayer::new(std::time::Duration::from_secs(30));
    /// # let mut service = layer.layer(axum::Router::new().fallback("hello"));
    /// use http_body_util::BodyExt;
    ///
    /// let response = service.call(http::Request::new(String::new())).await.unwrap();
    /// assert_eq!(response.into_body().collect().await.unwrap().to_bytes(), "hello");
    /// # }
    /// ```
    pub struct ResponseBody<B> {
        // Dropped before the body, for the same reason as in `ResponseFuture`.
        sending: Option<Sending>,
        // `None` once it has been cut off, and in a response that the layer wrote
        // itself, which is `message`.
        #[pin]
        inner: Option<B>,
        message: Bytes,
    }
}

/// A response extension which says that the body does not stop early when the request's
/// context ends, or tells the client itself if it does.
///
/// Without it, a successful body of unknown length that ends after its context is taken
/// for cut short, and fails. That includes a compressed body and any gRPC reply. Either
/// way the body has only the wind-down in which to end.
///
/// # Examples
///
/// ```
/// use ctxtree::server::EndsCleanly;
///
/// let mut partial_answer = tonic::Response::new(["the first of three"]);
/// partial_answer.extensions_mut().insert(EndsCleanly);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct EndsCleanly;

struct Sending {
    guard: RequestGuard,
    protocol: Protocol,
    /// How many more bytes complete the response, if that is known.
    unsent: Option<u64>,
    /// Whether an early end could pass for a whole, successful response.
    could_mislead: bool,
}

impl Sending {
    /// The error to give if the body ends now. A body that stops on `ctx.done()` ends
    /// just as a complete one does, so only its length can vouch for it.
    fn cut_short(&self) -> Option<Error> {
        let in_doubt = self.could_mislead && self.unsent != Some(0);
        in_doubt.then(|| self.guard.context().check().err())?
    }

    /// A server may drop a complete body without polling it again: no disconnect.
    fn note_progress(&mut self, body: &impl Body) {
        if self.unsent == Some(0) || (body.is_end_stream() && self.cut_short().is_none()) {
            self.guard.on_drop = RequestEnd::ResponseSent;
        }
    }

    fn is_complete(&self) -> bool {
        self.guard.on_drop == RequestEnd::ResponseSent
    }

    /// The error that takes the place of what the body gave, if any does.
    fn overrule<B: Body<Data = Bytes>>(
        &mut self,
        frame: Option<&Result<Frame<Bytes>, B::Error>>,
        body: &B,
    ) -> Option<Error> {
        let Some(Ok(frame)) = frame else {
            return frame.is_none().then(|| self.cut_short())?;
        };
        let Some(data) = frame.data_ref() else {
            let says_so = frame.trailers_ref().is_some_and(grpc::is_failure);
            return self.cut_short().filter(|_| !says_so);
        };
        self.unsent = self.unsent.map(|n| n.saturating_sub(data.len() as u64));
        self.note_progress(body);
        // A body that is always ready never waits for the cut-off's timer.
        (!self.is_complete()).then(|| self.guard.cutoff.passed())?
    }
}

impl<B: Body> ResponseBody<B> {
    pub(super) fn guarding(
        response: Response<B>,
        guard: RequestGuard,
        protocol: Protocol,
        unsent: Option<u64>,
    ) -> Response<Self> {
        let vouched_for = response.extensions().get::<EndsCleanly>().is_some();
        let mut sending = Sending {
            guard,
            protocol,
            unsent,
            could_mislead: response.status().is_success() && !vouched_for,
        };
        sending.note_progress(response.body());
        #[cfg(feature = "serve")]
        sending.guard.limit_the_reader();
        response.map(|inner| ResponseBody {
            sending: Some(sending),
            inner: Some(inner),
            message: Bytes::new(),
        })
    }
}

impl<B> ResponseBody<B> {
    pub(super) fn message(text: String) -> Self {
        ResponseBody {
            sending: None,
            inner: None,
            message: text.into(),
        }
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>>> Body for ResponseBody<B> {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut task::Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let mut this = self.project();
        let Some(mut inner) = this.inner.as_mut().as_pin_mut() else {
            let message = std::mem::take(this.message);
            return Poll::Ready((!message.is_empty()).then(|| Ok(Frame::data(message))));
        };
        let Some(sending) = this.sending else {
            return inner.poll_frame(cx).map_err(Into::into);
        };

        let error = match sending.guard.watch(|| inner.as_mut().poll_frame(cx)) {
            Poll::Pending => ready!(sending.guard.cutoff.poll_as_guard(cx)),
            Poll::Ready(frame) => match sending.overrule(frame.as_ref(), &*inner) {
                Some(error) => error,
                None => {
                    if let Some(end) = end_after(frame.as_ref()) {
                        sending.guard.on_drop = end;
                        *this.sending = None;
                    }
                    return Poll::Ready(frame).map_err(Into::into);
                }
            },
        };
        let last_frame = sending.protocol.broken_body(error);
        *this.sending = None;
        this.inner.set(None);
        Poll::Ready(Some(last_frame))
    }

    fn is_end_stream(&self) -> bool {
        let Some(inner) = &self.inner else {
            return self.message.is_empty();
        };
        // A server that is told of the end does not poll again, and so sees no error.
        inner.is_end_stream() && self.sending.as_ref().is_none_or(Sending::is_complete)
    }

    fn size_hint(&self) -> SizeHint {
        let message = SizeHint::with_exact(self.message.len() as u64);
        self.inner.as_ref().map_or(message, B::size_hint)
    }
}

/// How the request ends, if this is the last that its body gives.
fn end_after<E>(frame: Option<&Result<Frame<Bytes>, E>>) -> Option<RequestEnd> {
    match frame {
        Some(Ok(frame)) if frame.is_data() => None,
        // Nothing follows trailers.
        Some(Ok(_)) | None => Some(RequestEnd::ResponseSent),
        Some(Err(_)) => Some(RequestEnd::Failed),
    }
}

impl<B> fmt::Debug for ResponseBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseBody").finish_non_exhaustive()
    }
}
