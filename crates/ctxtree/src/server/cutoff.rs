//! The moment at which a request has outlived its context for too long.

use std::pin::Pin;
use std::task::{self, Poll, ready};
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep};

use crate::context::Context;
use crate::error::Error;
use crate::watch::Watch;

/// Passes one wind-down after the context has ended.
pub(super) struct Cutoff {
    watch: Watch,
    wind_down: Duration,
    /// Started when the context is first seen to be done.
    timer: Option<Pin<Box<Sleep>>>,
}

impl Cutoff {
    #[inline]
    pub(super) fn new(ctx: Context, wind_down: Duration) -> Cutoff {
        Cutoff {
            watch: Watch::new(ctx),
            wind_down,
            timer: None,
        }
    }

    #[cfg(feature = "serve")]
    pub(super) fn later_by(&self, time: Duration) -> Cutoff {
        Cutoff::new(self.context().clone(), self.wind_down.saturating_add(time))
    }

    #[inline]
    pub(super) fn context(&self) -> &Context {
        self.watch.context()
    }

    /// The context's error, if the cut-off has passed.
    pub(super) fn passed(&mut self) -> Option<Error> {
        let error = self.context().check().err()?;
        self.is_due().then_some(error)
    }

    #[inline]
    pub(super) fn poll(&mut self, cx: &mut task::Context<'_>) -> Poll<Error> {
        let error = ready!(self.watch.poll(cx));
        // The clock is asked first. A handler that uses up the task's budget on every
        // poll would keep the timer from ever being ready.
        if !self.is_due() {
            ready!(self.timer().as_mut().poll(cx));
        }
        Poll::Ready(error)
    }

    /// [`poll`](Self::poll) for the request's guard, which alone can cancel its context.
    #[inline]
    pub(super) fn poll_as_guard(&mut self, cx: &mut task::Context<'_>) -> Poll<Error> {
        self.watch.ignore_own_cancel();
        self.poll(cx)
    }

    /// Keeps the cancel that follows from waking the task that makes it.
    #[inline]
    pub(super) fn release(&mut self) {
        self.watch.release();
    }

    fn is_due(&mut self) -> bool {
        self.timer().deadline() <= Instant::now()
    }

    fn timer(&mut self) -> &mut Pin<Box<Sleep>> {
        self.timer.get_or_insert_with(|| {
            let deadline = self.watch.context().deadline();
            let seen_late_by = deadline.map_or(Duration::ZERO, |deadline| deadline.elapsed());
            Box::pin(sleep(self.wind_down.saturating_sub(seen_late_by)))
        })
    }
}
