//! Counts and logs each request exactly once, however it ends.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ctxtree::Context;
use ctxtree::Error::{Canceled, DeadlineExceeded};
use tokio::time::Instant;

use super::request_id::RequestId;
use super::{Error, Service};

/// A request is in flight until this is dropped.
pub struct Tally {
    service: Arc<Service>,
    request: Option<u64>,
    began: Instant,
    /// Never set if the handler is dropped.
    outcome: OnceLock<Outcome>,
    query_time: OnceLock<Duration>,
}

enum Outcome {
    Succeeded,
    Cancelled,
    TimedOut,
    Refused,
    Failed(String),
}

impl Outcome {
    fn of(error: &Error) -> Outcome {
        match error {
            Error::Done(Canceled) => Outcome::Cancelled,
            Error::Done(DeadlineExceeded) => Outcome::TimedOut,
            Error::Refused => Outcome::Refused,
            Error::OutcomeUnknown(why) => Outcome::of(why),
            Error::Failed(..) | Error::BadUrl(..) => Outcome::Failed(error.with_causes()),
        }
    }
}

impl Tally {
    pub fn begin(ctx: &Context, service: &Arc<Service>) -> Tally {
        service.metrics.in_flight.inc();
        Tally {
            service: service.clone(),
            request: RequestId::of(ctx),
            began: Instant::now(),
            outcome: OnceLock::new(),
            query_time: OnceLock::new(),
        }
    }

    pub fn end<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        let outcome = (result.as_ref()).map_or_else(Outcome::of, |_| Outcome::Succeeded);
        self.outcome.get_or_init(|| outcome);
        result
    }

    /// Notes how long the request's query keeps a connection busy.
    pub fn charge(&self, query_time: Duration) {
        self.query_time.get_or_init(|| query_time);
    }

    /// Charges the time from now until the stopwatch is dropped.
    pub fn stopwatch(&self) -> Stopwatch<'_> {
        Stopwatch(self, Instant::now())
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        let (metrics, request) = (&self.service.metrics, self.request);
        let ms = self.began.elapsed().as_millis() as u64;
        let panicked = std::thread::panicking().then(|| Outcome::Failed("panic".into()));
        let outcome = panicked.or(self.outcome.take());
        match outcome.unwrap_or(Outcome::Cancelled) {
            Outcome::Succeeded => {
                metrics.succeeded.inc();
                tracing::info!(request, ms, "succeeded");
            }
            Outcome::Cancelled => {
                let wasted = self.query_time.take().unwrap_or_default();
                metrics.wasted_seconds.inc_by(wasted.as_secs_f64());
                metrics.cancelled.inc();
                tracing::info!(request, ms, "cancelled");
            }
            Outcome::TimedOut => {
                metrics.timed_out.inc();
                tracing::warn!(request, ms, "timed out");
            }
            Outcome::Refused => {
                metrics.refused.inc();
                tracing::warn!(request, ms, "refused");
            }
            Outcome::Failed(error) => {
                metrics.failed.inc();
                tracing::error!(request, ms, error, "failed");
            }
        }
        metrics.in_flight.dec();
    }
}

pub struct Stopwatch<'a>(&'a Tally, Instant);

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        self.0.charge(self.1.elapsed());
    }
}
