//! Waiting for a context in a task.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use pin_project_lite::pin_project;

use crate::cause::Cause;
use crate::error::Error;
use crate::sync;
use crate::tree::Node;
use crate::up::Up;
use crate::waiter::Waiter;

pin_project! {
    /// The future returned by [`Context::done`](crate::Context::done).
    ///
    /// # Cancel safety
    ///
    /// Cancel safe. A loop may make a new one for each `select!`, but pinning one
    /// outside the loop saves registering again.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::{pin::pin, time::Duration};
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let (ctx, _guard) = ctxtree::Context::background().with_timeout(Duration::from_secs(3));
    /// let (mut done, mut ticks) = (pin!(ctx.done()), 0);
    /// loop {
    ///     tokio::select! {
    ///         biased;
    ///         _ = &mut done => break,
    ///         () = tokio::time::sleep(Duration::from_secs(1)) => ticks += 1,
    ///     }
    /// }
    /// assert_eq!(ticks, 2);
    /// # }
    /// ```
    #[must_use = "futures do nothing unless polled"]
    pub struct Done<'a> {
        node: &'a Up<Node>,
        #[pin]
        waiter: Waiter,
    }

    impl PinnedDrop for Done<'_> {
        fn drop(this: Pin<&mut Self>) {
            this.release();
        }
    }
}

impl<'a> Done<'a> {
    #[inline]
    pub(crate) fn new(node: &'a Up<Node>) -> Self {
        let waiter = Waiter::default();
        Done { node, waiter }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.node.get().map_or(Ok(()), |node| node.check(sync::now))
    }

    pub(crate) fn cause(&self) -> Option<Cause> {
        self.node.get()?.cause()
    }

    /// Gives back the waker and the timer, since a finished future may be kept.
    #[inline]
    pub(crate) fn release(self: Pin<&mut Self>) {
        let this = self.project();
        this.waiter.release(this.node);
    }

    /// Arranges to be woken, for a context that was live a moment ago.
    #[inline]
    pub(crate) fn subscribe(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Error> {
        let this = self.project();
        let Some(node) = this.node.get() else {
            return Poll::Pending;
        };
        let ended = this.waiter.poll(this.node, node.deadline(), cx);
        ended.map(|()| node.error())
    }
}

impl Future for Done<'_> {
    type Output = Error;

    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Error> {
        let error = match self.check() {
            Ok(()) => ready!(self.as_mut().subscribe(cx)),
            Err(error) => error,
        };
        self.release();
        Poll::Ready(error)
    }
}

impl fmt::Debug for Done<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Done").finish_non_exhaustive()
    }
}
