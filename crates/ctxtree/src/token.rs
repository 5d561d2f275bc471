//! The bridge to and from tokio-util's `CancellationToken`.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Wake, Waker};

use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use crate::after_done::AfterDone;
use crate::cause::Reason;
use crate::context::Context;
use crate::tree::Node;
use crate::up::Up;

impl Context {
    /// A child that is also cancelled by `token`. Needs the feature `tokio-util`.
    ///
    /// It is done by the time the `cancel` call that cancelled the token returns,
    /// and its cause names this call. No task is spawned, and the token is never
    /// cancelled from this side.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    /// use tokio_util::sync::CancellationToken;
    ///
    /// let token = CancellationToken::new();
    /// let ctx = Context::background().with_token(&token);
    /// token.cancel();
    /// assert_eq!(ctx.check(), Err(Error::Canceled));
    /// ```
    #[track_caller]
    #[must_use = "this returns a new context, and leaves the old one as it is"]
    pub fn with_token(&self, token: &CancellationToken) -> Context {
        let context = self.with_node(Node::child(&self.node, None, Reason::here(None)));
        // The token's future is polled once, with a waker that cancels the node.
        let waker = Waker::from(Arc::new(CancelOnWake(context.node.clone())));
        let mut cancelled = Box::pin(token.clone().cancelled_owned());
        let mut cx = task::Context::from_waker(&waker);
        if cancelled.as_mut().poll(&mut cx).is_ready() {
            waker.wake();
        }
        context.with_value(TokenWatch { _future: cancelled })
    }

    /// A token that is cancelled when this context is done, for code that takes
    /// one. Needs the feature `tokio-util`.
    ///
    /// The two stay connected while you keep the handle, which is that of an
    /// [`after_done`](Self::after_done) callback. Cancelling the token does not end
    /// the context.
    ///
    /// # Examples
    ///
    /// ```
    /// let (ctx, guard) = ctxtree::Context::background().with_cancel();
    /// let (token, _handle) = ctx.to_token();
    /// guard.cancel();
    /// assert!(token.is_cancelled());
    /// ```
    #[must_use = "dropping the handle disconnects the token"]
    pub fn to_token(&self) -> (CancellationToken, AfterDone) {
        let token = CancellationToken::new();
        let remote = token.clone();
        (token, self.after_done(move || remote.cancel()))
    }
}

/// The same as `Context::background().with_token(&token)`.
impl From<CancellationToken> for Context {
    #[track_caller]
    fn from(token: CancellationToken) -> Context {
        Context::background().with_token(&token)
    }
}

/// As a value, it keeps the waker registered with the token for just as long as
/// a context could notice.
struct TokenWatch {
    _future: Pin<Box<WaitForCancellationFutureOwned>>,
}

struct CancelOnWake(Up<Node>);

impl Wake for CancelOnWake {
    fn wake(self: Arc<Self>) {
        let location = self.0.location();
        let cause = format!("the token given to the context at {location} was cancelled");
        self.0.cancel(Some(cause.into()));
    }
}
