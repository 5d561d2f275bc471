//! Why a request's context ends.

use std::fmt;

use crate::cause::Reason;
use crate::context::Context;
use crate::tree::Node;

/// The causes that [`ContextLayer`](super::ContextLayer) gives.
///
/// # Examples
///
/// ```
/// use ctxtree::{Context, server::RequestEnd};
///
/// fn label(ctx: &Context) -> &'static str {
///     match RequestEnd::of(ctx) {
///         Some(RequestEnd::Disconnected) => "client_left",
///         Some(RequestEnd::TimeLimit | RequestEnd::CallerTimeout) => "timed_out",
///         _ => "other",
///     }
/// }
/// # assert_eq!(label(&Context::background()), "other");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
// With no padding beside it, a `Reason` is copied in whole words.
#[repr(u32)]
pub enum RequestEnd {
    /// The response was dropped unfinished: the client left, or an outer layer gave
    /// up on it.
    Disconnected,
    /// The server's time limit passed.
    TimeLimit,
    /// The caller's `grpc-timeout`, which was shorter than the limit, passed.
    ///
    /// The caller's timer started before the request arrived, so it may hang up just
    /// before the deadline here. A disconnect in the last 50 ms therefore has this cause
    /// too, though its error is `Canceled`.
    CallerTimeout,
    /// The server has taken the last of the response's body. The client may not have
    /// received it. After an upgrade, as to a WebSocket, this comes at once.
    ResponseSent,
    /// The grace period of a [`Shutdown`](super::Shutdown) ran out.
    Shutdown,
    /// The service or the response's body returned an error, or panicked.
    Failed,
}

impl RequestEnd {
    /// What ended `ctx`, if it is done and the layer gave the cause.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, server::RequestEnd};
    ///
    /// // In a test, you can play the layer's part.
    /// let (ctx, guard) = Context::background().with_cancel();
    /// guard.cancel_with(RequestEnd::Disconnected);
    /// assert_eq!(RequestEnd::of(&ctx), Some(RequestEnd::Disconnected));
    /// ```
    pub fn of(ctx: &Context) -> Option<RequestEnd> {
        ctx.cause()?.downcast_ref().copied()
    }

    pub(super) fn cancel(self, node: &Node) {
        node.cancel_with(Reason::Request(node.location(), self));
    }
}

impl fmt::Display for RequestEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            RequestEnd::Disconnected => "the client disconnected",
            RequestEnd::TimeLimit => "the server's time limit passed",
            RequestEnd::CallerTimeout => "the caller's grpc-timeout passed",
            RequestEnd::ResponseSent => "the response was sent",
            RequestEnd::Shutdown => "the shutdown grace period ran out",
            RequestEnd::Failed => "the service failed",
        })
    }
}

impl std::error::Error for RequestEnd {}
