//! Running a stream or a body until a context ends.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use futures_core::Stream;
use pin_project_lite::pin_project;

use crate::context::Context;
use crate::error::Error;
use crate::guard::CancelGuard;
use crate::watch::Watch;

pin_project! {
    /// A stream or an HTTP body that fails when a context ends, made by
    /// [`Context::bound`]. Needs the feature `stream`, or `tower` for a body.
    ///
    /// It never polls its source under a done context. It drops the source, gives the
    /// context's error once, and then ends. A source that ends under a done context may
    /// have been cut short, so that gives the error too.
    ///
    /// # Cancel safety
    ///
    /// As cancel safe as its source: it holds no item back.
    ///
    /// # Examples
    ///
    /// ```
    /// use futures_util::{StreamExt, stream};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let (ctx, guard) = ctxtree::Context::background().with_cancel();
    /// let mut rows = ctx.bound(stream::iter(1..=10).map(Ok::<_, ctxtree::Error>));
    /// assert_eq!(rows.next().await, Some(Ok(1)));
    /// guard.cancel();
    /// assert!(rows.next().await.unwrap().is_err());
    /// assert_eq!(rows.next().await, None);
    /// # }
    /// ```
    #[must_use = "streams do nothing unless polled"]
    pub struct Bounded<S> {
        watch: Watch,
        guard: Option<CancelGuard>,
        // `None` once it has ended.
        #[pin]
        source: Option<S>,
    }
}

impl Context {
    /// Makes a stream of `Result`s, or an HTTP body, fail when this context ends. It is
    /// to a stream what [`run`](Self::run) is to a future. Needs the feature `stream`, or
    /// `tower` for a body.
    ///
    /// A stream keeps its error type, which must convert from [`Error`], as `io::Error`
    /// and tonic's `Status` do. For a stream of plain items, first call
    /// `.map(Ok::<_, ctxtree::Error>)`. A body's errors are boxed.
    ///
    /// # Examples
    ///
    /// ```
    /// use axum::body::Body;
    /// use ctxtree::Context;
    /// use std::time::Duration;
    ///
    /// # fn rows() -> futures_util::stream::Empty<std::io::Result<String>> { futures_util::stream::empty() }
    /// async fn export(ctx: Context) -> Body {
    ///     let (ctx, guard) = ctx.with_timeout(Duration::from_secs(5));
    ///     Body::from_stream(ctx.bound(rows()).with_guard(guard))
    /// }
    /// ```
    pub fn bound<S>(&self, source: S) -> Bounded<S> {
        Bounded {
            watch: Watch::new(self.clone()),
            guard: None,
            source: Some(source),
        }
    }
}

impl<S> Bounded<S> {
    /// Keeps `guard` until the source has ended or this is dropped. A stream is read
    /// after the function that made it has returned, so a guard left in that function
    /// cancels it too early.
    ///
    /// It keeps one guard. A second takes the place of the first, which cancels.
    ///
    /// # Examples
    ///
    /// ```
    /// let (ctx, guard) = ctxtree::Context::background().with_cancel();
    /// let rows = ctx.bound(futures_util::stream::empty::<std::io::Result<u8>>()).with_guard(guard);
    /// assert!(!ctx.is_done());
    /// drop(rows);
    /// assert!(ctx.is_done());
    /// ```
    pub fn with_guard(mut self, guard: CancelGuard) -> Bounded<S> {
        self.guard = Some(guard);
        self
    }

    /// The source's next item, or the context's error in its place.
    fn poll_with<T>(
        self: Pin<&mut Self>,
        cx: &mut task::Context<'_>,
        poll: impl FnOnce(Pin<&mut S>, &mut task::Context<'_>) -> Poll<Option<T>>,
    ) -> Poll<Option<Result<T, Error>>> {
        let mut this = self.project();
        let Some(source) = this.source.as_mut().as_pin_mut() else {
            return Poll::Ready(None);
        };
        let error = match this.watch.context().check().map(|()| poll(source, cx)) {
            Ok(Poll::Ready(Some(item))) => return Poll::Ready(Some(Ok(item))),
            Ok(Poll::Ready(None)) => this.watch.context().check().err(),
            Ok(Poll::Pending) => Some(ready!(this.watch.poll(cx))),
            Err(error) => Some(error),
        };
        this.watch.release();
        *this.guard = None;
        this.source.set(None);
        Poll::Ready(error.map(Err))
    }
}

impl<S, T, E> Stream for Bounded<S>
where
    S: Stream<Item = Result<T, E>>,
    E: From<Error>,
{
    type Item = Result<T, E>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Option<Self::Item>> {
        let item = ready!(self.poll_with(cx, S::poll_next));
        Poll::Ready(item.map(|item| item?))
    }
}

#[cfg(feature = "tower")]
mod body {
    use http_body::{Body, Frame, SizeHint};

    use super::{Bounded, Pin, Poll, ready, task};
    use crate::cause::BoxError;

    impl<B: Body<Error: Into<BoxError>>> Body for Bounded<B> {
        type Data = B::Data;
        type Error = BoxError;

        fn poll_frame(
            self: Pin<&mut Self>,
            cx: &mut task::Context<'_>,
        ) -> Poll<Option<Result<Frame<B::Data>, BoxError>>> {
            let frame = ready!(self.poll_with(cx, B::poll_frame));
            Poll::Ready(frame.map(|frame| frame?.map_err(Into::into)))
        }

        fn is_end_stream(&self) -> bool {
            // Under a done context there is still the error to give.
            let at_its_end = |body: &B| body.is_end_stream() && !self.watch.context().is_done();
            self.source.as_ref().is_none_or(at_its_end)
        }

        fn size_hint(&self) -> SizeHint {
            let source = self.source.as_ref();
            source.map_or(SizeHint::with_exact(0), B::size_hint)
        }
    }
}

impl<S> fmt::Debug for Bounded<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bounded").finish_non_exhaustive()
    }
}
