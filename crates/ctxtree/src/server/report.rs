//! Telling `tracing` about a request. Without that feature, all of this does nothing.

#[cfg(not(feature = "tracing"))]
pub(super) use silent::{Report, report_clean_up};
#[cfg(feature = "tracing")]
pub(super) use traced::{Report, report_clean_up};

#[cfg(feature = "tracing")]
mod traced {
    use http::StatusCode;
    use http::request::Parts;
    use tracing::{Instrument, Span, debug, info, info_span, warn};

    use crate::context::Context;
    use crate::error::Error;
    use crate::server::RequestEnd;

    const TARGET: &str = "ctxtree::server";

    pub struct Report {
        span: Span,
        status: Option<u16>,
    }

    impl Report {
        pub fn new(head: &Parts) -> Report {
            // The query is left out, since it may hold secrets.
            let (method, path) = (head.method.as_str(), head.uri.path());
            let span = info_span!(target: TARGET, "request", method, path);
            Report { span, status: None }
        }

        pub fn in_span<T>(&self, call: impl FnOnce() -> T) -> T {
            self.span.in_scope(call)
        }

        pub fn status(&mut self, status: StatusCode) {
            self.status = Some(status.as_u16());
        }

        pub fn end(&self, ctx: &Context) {
            // Only an event that is enabled evaluates its fields.
            let (status, cause) = (self.status, || ctx.cause().map(tracing::field::display));
            self.in_span(|| match RequestEnd::of(ctx) {
                Some(RequestEnd::ResponseSent) => {
                    debug!(target: TARGET, status, cause = cause(), "request ended");
                }
                Some(RequestEnd::Disconnected) => {
                    info!(target: TARGET, status, cause = cause(), "request ended");
                }
                _ => warn!(target: TARGET, status, cause = cause(), "request ended"),
            });
        }
    }

    /// A clean-up keeps the span in which it was made.
    pub fn report_clean_up(
        clean_up: impl Future<Output = Result<(), Error>>,
    ) -> impl Future<Output = Result<(), Error>> {
        let warn = |_: &Error| warn!(target: TARGET, "a clean-up was dropped at its limit");
        async move { clean_up.await.inspect_err(warn) }.in_current_span()
    }
}

#[cfg(not(feature = "tracing"))]
mod silent {
    use http::StatusCode;
    use http::request::Parts;

    use crate::context::Context;

    pub struct Report;

    impl Report {
        pub fn new(_: &Parts) -> Report {
            Report
        }

        pub fn in_span<T>(&self, call: impl FnOnce() -> T) -> T {
            call()
        }

        pub fn status(&mut self, _: StatusCode) {}

        pub fn end(&self, _: &Context) {}
    }

    pub fn report_clean_up<F>(clean_up: F) -> F {
        clean_up
    }
}
