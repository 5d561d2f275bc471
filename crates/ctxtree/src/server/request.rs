//! The layer's hold on one request, from its arrival to its end.

use std::time::Duration;

use http::request::Parts;
use tokio::time::Instant;

use super::cutoff::Cutoff;
use super::end::RequestEnd;
use super::report::Report;
use crate::context::Context;

/// A caller's timer runs ahead of ours by the time that its request took to arrive.
const TRANSIT: Duration = Duration::from_millis(50);

/// Travels from the response's future into its body, and ends the request's context
/// wherever it is dropped.
pub(super) struct RequestGuard {
    /// What a drop would mean at this moment.
    pub(super) on_drop: RequestEnd,
    /// From when a disconnect is the caller giving up.
    caller_is_due: Option<Instant>,
    pub(super) cutoff: Cutoff,
    pub(super) report: Report,
    #[cfg(feature = "serve")]
    reader_limit: Option<super::tasks::ReaderLimit>,
}

impl RequestGuard {
    #[inline]
    pub(super) fn new(
        head: &Parts,
        cutoff: Cutoff,
        callers_timeout: Option<Duration>,
    ) -> RequestGuard {
        let due = |timeout: Duration| Instant::now().checked_add(timeout.saturating_sub(TRANSIT));
        RequestGuard {
            on_drop: RequestEnd::Disconnected,
            caller_is_due: callers_timeout.and_then(due),
            cutoff,
            report: Report::new(head),
            #[cfg(feature = "serve")]
            reader_limit: None,
        }
    }

    #[inline]
    pub(super) fn context(&self) -> &Context {
        self.cutoff.context()
    }

    /// Calls into the service, so that a panic there is not taken for a disconnect.
    pub(super) fn watch<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let before = std::mem::replace(&mut self.on_drop, RequestEnd::Failed);
        let result = self.report.in_span(call);
        self.on_drop = before;
        result
    }

    /// Has the server end this request at its cut-off, even if nobody polls the body.
    #[cfg(feature = "serve")]
    pub(super) fn limit_the_reader(&mut self) {
        self.reader_limit = super::tasks::limit_reader(&self.cutoff);
    }

    pub(super) fn end(mut self, end: RequestEnd) {
        self.on_drop = end;
    }
}

impl Drop for RequestGuard {
    fn drop(&mut self) {
        let caller_is_due = || self.caller_is_due.is_some_and(|due| due <= Instant::now());
        let end = match self.on_drop {
            RequestEnd::Disconnected if caller_is_due() => RequestEnd::CallerTimeout,
            end => end,
        };
        self.cutoff.release();
        let node = &self.context().node;
        // An ending costs a lock and a look at the clock, and often nobody is left to read it.
        if node.owners() > 1 || cfg!(feature = "tracing") {
            end.cancel(node);
        }
        self.report.end(self.context());
    }
}
