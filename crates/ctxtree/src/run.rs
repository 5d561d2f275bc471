//! Running a future until a context ends.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use pin_project_lite::pin_project;

use crate::done::Done;
use crate::error::Error;

pin_project! {
    /// The future returned by [`Context::run`](crate::Context::run).
    ///
    /// # Cancel safety
    ///
    /// As cancel safe as the future inside it. A borrowed future keeps its progress.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::{pin::pin, time::Duration};
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let (ctx, _guard) = ctxtree::Context::background().with_timeout(Duration::from_secs(1));
    /// let mut upload = pin!(tokio::time::sleep(Duration::from_secs(3)));
    /// assert!(ctx.run(&mut upload).await.is_err());
    /// upload.await; // two seconds more, and not three
    /// # }
    /// ```
    #[must_use = "futures do nothing unless polled"]
    pub struct Run<'a, F> {
        #[pin]
        future: Option<F>,
        #[pin]
        done: Done<'a>,
    }
}

impl<'a, F> Run<'a, F> {
    pub(crate) fn new(future: F, done: Done<'a>) -> Self {
        let future = Some(future);
        Run { future, done }
    }
}

impl<F: Future> Future for Run<'_, F> {
    type Output = Result<F::Output, Error>;

    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let future = this.future.as_mut().as_pin_mut();
        let future = future.expect("`Context::run` was polled after it had returned");
        let result = match this.done.check().map(|()| future.poll(cx)) {
            Err(error) => Err(error),
            Ok(Poll::Ready(output)) => Ok(output),
            // Only now is it worth a waker and a timer.
            Ok(Poll::Pending) => Err(ready!(this.done.as_mut().subscribe(cx))),
        };
        this.future.set(None);
        this.done.release();
        Poll::Ready(result)
    }
}

impl<F> fmt::Debug for Run<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").finish_non_exhaustive()
    }
}
