//! What `/metrics` shows.

use prometheus::core::Collector;
use prometheus::{Counter, IntCounter, IntGauge, Registry, TextEncoder};

/// Clones share their counters. Each request adds to exactly one of the first five.
#[derive(Clone)]
pub struct Metrics {
    pub succeeded: IntCounter,
    pub cancelled: IntCounter,
    pub timed_out: IntCounter,
    pub refused: IntCounter,
    pub failed: IntCounter,
    pub in_flight: IntGauge,
    pub pool_exhaustions: IntCounter,
    pub cancel_requests: IntCounter,
    pub connections_discarded: IntCounter,
    pub wasted_seconds: Counter,
    registry: Registry,
}

impl Metrics {
    #[expect(clippy::new_without_default, reason = "it makes a registry")]
    pub fn new() -> Metrics {
        let registry = Registry::new();
        let counter = |name: &str, help: &str| {
            let name = format!("gateway_{name}_total");
            registered(&registry, IntCounter::new(name, help))
        };
        let in_flight = IntGauge::new(
            "gateway_requests_in_flight",
            "Requests whose work goes on, with or without their client.",
        );
        let wasted_seconds = Counter::new(
            "gateway_wasted_seconds_total",
            "Connection time spent on cancelled requests' queries, and on cleaning up.",
        );
        Metrics {
            succeeded: counter("requests_succeeded", "Requests that were answered."),
            cancelled: counter("requests_cancelled", "The client left, or we shut down."),
            timed_out: counter("requests_timed_out", "A deadline passed."),
            refused: counter("requests_refused", "Turned away as hopeless."),
            failed: counter("requests_failed", "A required source failed."),
            pool_exhaustions: counter("pool_exhaustions", "Long waits for a connection."),
            cancel_requests: counter("cancel_requests", "Cancel requests sent to PostgreSQL."),
            connections_discarded: counter("connections_discarded", "Clean-ups that failed."),
            in_flight: registered(&registry, in_flight),
            wasted_seconds: registered(&registry, wasted_seconds),
            registry,
        }
    }

    /// In Prometheus's text format.
    pub fn text(&self) -> String {
        let text = TextEncoder::new().encode_to_string(&self.registry.gather());
        text.expect("every metric has a name and a value")
    }
}

fn registered<M>(registry: &Registry, metric: prometheus::Result<M>) -> M
where
    M: Collector + Clone + 'static,
{
    let metric = metric.expect("its name is valid");
    let added = registry.register(Box::new(metric.clone()));
    added.expect("its name is its own");
    metric
}
