//! Running a future until a context ends.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use pin_project_lite::pin_project;

use crate::cause::Cause;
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

    /// Fails with the context's [`Cause`] in place of the bare [`Error`], so that `?`
    /// tells the caller why. [`Cause::kind`] and [`Error::find`] still give the error.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    /// use std::{future::pending, time::Duration};
    ///
    /// async fn query(ctx: &Context) -> anyhow::Result<String> {
    ///     let (ctx, _guard) = ctx.with_timeout_cause(Duration::from_secs(1), "the database is slow");
    ///     Ok(ctx.run(pending()).with_cause().await?)
    /// }
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let error = query(&Context::background()).await.unwrap_err();
    /// assert_eq!(format!("{error:#}"), "the database is slow");
    /// assert_eq!(Error::find(&*error), Some(Error::DeadlineExceeded));
    /// # }
    /// ```
    pub fn with_cause(self) -> RunWithCause<'a, F> {
        RunWithCause { run: self }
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

pin_project! {
    /// The future returned by [`Run::with_cause`].
    ///
    /// # Cancel safety
    ///
    /// As cancel safe as the future inside it.
    #[must_use = "futures do nothing unless polled"]
    pub struct RunWithCause<'a, F> {
        #[pin]
        run: Run<'a, F>,
    }
}

impl<F: Future> Future for RunWithCause<'_, F> {
    type Output = Result<F::Output, Cause>;

    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let mut run = self.project().run;
        let polled = run.as_mut().poll(cx);
        polled.map_err(|_| run.done.cause().expect("a done context has a cause"))
    }
}

impl<F> fmt::Debug for RunWithCause<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunWithCause").finish_non_exhaustive()
    }
}
