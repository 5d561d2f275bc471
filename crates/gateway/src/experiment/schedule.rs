//! When each request is sent and what its client does, all decided before the first is sent.

use std::iter::{repeat_n, successors};
use std::time::Duration;

use fastrand::Rng;

use super::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planned {
    pub at: Duration,
    pub query_ms: u64,
    /// How long after `at` its client leaves. `None` for one who stays.
    pub patience: Option<Duration>,
}

/// Poisson arrivals. `capacity` only stretches them in time, so the same seed gives the same
/// requests in the same order on any machine.
pub fn plan(point: &Point, capacity: f64) -> Vec<Planned> {
    let mut clients = Rng::with_seed(point.seed);
    let mut gaps = clients.fork();
    let times = if point.burst {
        Vec::from_iter(repeat_n(0.0, point.connections))
    } else {
        let rate = point.load * capacity;
        let end = Duration::from(point.duration_ms).as_secs_f64();
        let times = successors(Some(0.0), |at| Some(at - (1.0 - gaps.f64()).ln() / rate));
        Vec::from_iter(times.take_while(|&at| at < end))
    };
    let client = |at| {
        // Drawn whether or not they are used, so that one option changes one thing.
        let query_ms = clients.u64(point.query_ms());
        let patience = Duration::from(point.leave_within_ms).mul_f64(clients.f64());
        let leaves = clients.f64() * 100.0 < point.leaving_percent;
        let (query_ms, patience) = if clients.f64() * 100.0 < point.slow_percent {
            (point.slow_query_ms.0, Some(point.slow_patience_ms.into()))
        } else {
            (query_ms, leaves.then_some(patience))
        };
        Planned {
            at: Duration::from_secs_f64(at),
            query_ms,
            patience,
        }
    };
    times.into_iter().map(client).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(change: impl FnOnce(&mut Point)) -> Vec<Planned> {
        let mut point = Point::default();
        change(&mut point);
        plan(&point, 640.0)
    }

    #[test]
    fn the_default_schedule_has_the_stated_shape() {
        let schedule = with(|_| {});
        let count = schedule.len() as f64;
        assert!((count / (1.2 * 640.0 * 30.0) - 1.0).abs() < 0.02);
        assert!(schedule.is_sorted_by_key(|planned| planned.at));
        let queries = || schedule.iter().map(|planned| planned.query_ms);
        assert_eq!((queries().min(), queries().max()), (Some(50), Some(150)));
        let patience = Vec::from_iter(schedule.iter().filter_map(|planned| planned.patience));
        assert!((patience.len() as f64 / count - 0.3).abs() < 0.01);
        assert!(patience.iter().all(|time| time.as_millis() < 100));
        let mean = patience.iter().sum::<Duration>() / patience.len() as u32;
        assert!((48..52).contains(&mean.as_millis()));
    }

    #[test]
    fn the_seed_decides_everything() {
        assert_eq!(with(|_| {}), with(|_| {}));
        assert_ne!(with(|_| {}), with(|point| point.seed = 2));
    }

    #[test]
    fn the_share_who_leave_changes_nothing_else() {
        let work = |planned: Planned| (planned.at, planned.query_ms);
        let [few, most] = [0.0, 90.0].map(|share| with(|point| point.leaving_percent = share));
        assert!(few.iter().all(|planned| planned.patience.is_none()));
        assert!(few.into_iter().map(work).eq(most.into_iter().map(work)));
    }

    #[test]
    fn a_burst_is_one_request_for_each_connection() {
        let schedule = with(|point| point.burst = true);
        assert_eq!(schedule.len(), 10_000);
        assert!(schedule.iter().all(|planned| planned.at.is_zero()));
    }
}
