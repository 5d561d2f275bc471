//! One outgoing call: its budget, its response and the response's body.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use http::{HeaderMap, Response, StatusCode};
use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;

use crate::bounded::Bounded;
use crate::cause::BoxError;
use crate::context::Context;
use crate::error::Error;
use crate::grpc_timeout;
use crate::watch::Watch;

/// Writes the context's budget, unless the request asks for less already.
pub(super) fn write_budget(ctx: &Context, headers: &mut HeaderMap) -> Result<(), Error> {
    match grpc_timeout::read(headers) {
        Ok(Some(own)) if ctx.remaining().is_none_or(|left| own <= left) => ctx.check(),
        _ => grpc_timeout::write(ctx, headers),
    }
}

/// The form in which the caller can recognise a context's error.
#[derive(Clone, Copy)]
pub(super) enum Wording {
    Plain,
    /// tonic calls any error that is not a `Status` unknown.
    #[cfg(feature = "tonic")]
    Status,
}

impl Wording {
    pub(super) fn of(request: &HeaderMap) -> Wording {
        match crate::grpc::is_grpc(request) {
            #[cfg(feature = "tonic")]
            true => Wording::Status,
            _ => Wording::Plain,
        }
    }

    fn word(self, error: Error) -> BoxError {
        match self {
            Wording::Plain => error.into(),
            #[cfg(feature = "tonic")]
            Wording::Status => tonic::Status::from(error).into(),
        }
    }
}

pin_project! {
    /// The future of a [`ClientService`](super::ClientService).
    ///
    /// # Cancel safety
    ///
    /// Dropping it drops the call, which the other side may have carried out.
    #[must_use = "futures do nothing unless polled"]
    pub struct ReplyFuture<F> {
        watch: Watch,
        wording: Wording,
        // `None` if the context was done before the call could be sent.
        #[pin]
        reply: Option<F>,
    }
}

impl<F> ReplyFuture<F> {
    pub(super) fn new(ctx: &Context, reply: Option<F>, wording: Wording) -> Self {
        ReplyFuture {
            watch: Watch::new(ctx.clone()),
            wording,
            reply,
        }
    }
}

impl<F, B, E> Future for ReplyFuture<F>
where
    F: Future<Output = Result<Response<B>, E>>,
    E: Into<BoxError>,
{
    type Output = Result<Response<ReplyBody<B>>, BoxError>;

    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let (ctx, wording) = (this.watch.context(), *this.wording);
        let reply = this.reply.as_mut().as_pin_mut().filter(|_| !ctx.is_done());
        let result = match reply.map_or(Poll::Pending, |reply| reply.poll(cx)) {
            Poll::Ready(Ok(response)) if response.status() == StatusCode::GATEWAY_TIMEOUT => {
                Err(wording.word(Error::DeadlineExceeded))
            }
            Poll::Ready(Ok(response)) => Ok(response.map(|body| {
                let body = ctx.bound(body);
                ReplyBody { body, wording }
            })),
            // The client may have a timer of its own on the budget, as tonic's does.
            Poll::Ready(Err(error)) => Err(match ctx.check() {
                Ok(()) => error.into(),
                Err(ended) => wording.word(ended),
            }),
            Poll::Pending => Err(wording.word(ready!(this.watch.poll(cx)))),
        };
        this.reply.set(None);
        Poll::Ready(result)
    }
}

pin_project! {
    /// The response body of a [`ClientService`](super::ClientService), which fails when
    /// the context ends. Keep the context's guard until you have read it.
    pub struct ReplyBody<B> {
        #[pin]
        body: Bounded<B>,
        wording: Wording,
    }
}

impl<B: Body<Error: Into<BoxError>>> Body for ReplyBody<B> {
    type Data = B::Data;
    type Error = BoxError;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut task::Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, BoxError>>> {
        let this = self.project();
        let reword = |error: BoxError| match error.downcast() {
            Ok(ended) => this.wording.word(*ended),
            Err(other) => other,
        };
        this.body.poll_frame(cx).map_err(reword)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl<F> fmt::Debug for ReplyFuture<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyFuture").finish_non_exhaustive()
    }
}

impl<B> fmt::Debug for ReplyBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyBody").finish_non_exhaustive()
    }
}
