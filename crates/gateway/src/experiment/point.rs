//! The settings of one experiment, which are also its options and their defaults.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser};
use serde::{Deserialize, Serialize};

use crate::service::Config;

/// The schedule and the results of each request are kept in memory.
const MOST_REQUESTS: f64 = 5e6;

#[derive(Args, Clone, Debug, Deserialize, PartialEq, Serialize)]
#[command(next_help_heading = "The service")]
pub struct Limits {
    /// Connections to PostgreSQL
    #[arg(long, value_name = "N", value_parser = count(1000))]
    #[arg(default_value_t = Config::default().pool_size)]
    pub pool: usize,
    /// The longest that a request may take
    #[arg(long = "request-timeout", value_name = "TIME")]
    #[arg(default_value_t = Config::default().request_timeout.into())]
    pub request_timeout_ms: Millis,
    /// The longest wait for a connection, and for each source
    #[arg(long = "sub-deadline", value_name = "TIME")]
    #[arg(default_value_t = Config::default().sub_deadline.into())]
    pub sub_deadline_ms: Millis,
    /// The p99 target
    #[arg(long = "budget", value_name = "TIME")]
    #[arg(default_value_t = Config::default().budget.into())]
    pub budget_ms: Millis,
    /// A longer wait for a connection is an exhaustion
    #[arg(long = "exhaustion", value_name = "TIME")]
    #[arg(default_value_t = Config::default().exhaustion.into())]
    pub exhaustion_ms: Millis,
}

impl Limits {
    pub fn config(&self) -> Config {
        Config {
            pool_size: self.pool,
            request_timeout: self.request_timeout_ms.into(),
            sub_deadline: self.sub_deadline_ms.into(),
            budget: self.budget_ms.into(),
            exhaustion: self.exhaustion_ms.into(),
            ..Config::default()
        }
    }
}

#[derive(Clone, Debug, Deserialize, Parser, PartialEq, Serialize)]
#[command(next_help_heading = "The load")]
pub struct Point {
    // `compare` takes one of each of these two, and `sweep` a list.
    #[arg(skip = 1.2)]
    pub load: f64,
    #[arg(skip = 30.0)]
    pub leaving_percent: f64,
    /// They leave at a uniform time within this
    #[arg(long = "leave-within", value_name = "TIME", default_value = "100ms")]
    pub leave_within_ms: Millis,
    /// The shortest query
    #[arg(long = "query-min", value_name = "TIME", default_value = "50ms")]
    pub query_min_ms: Millis,
    /// The longest query
    #[arg(long = "query-max", value_name = "TIME", default_value = "150ms")]
    pub query_max_ms: Millis,
    /// The share of queries that are slow, and whose clients all leave
    #[arg(long = "slow", value_name = "PERCENT", default_value = "0", value_parser = percent)]
    pub slow_percent: f64,
    /// How long a slow query would take
    #[arg(long = "slow-query", value_name = "TIME", default_value = "10s")]
    pub slow_query_ms: Millis,
    /// How long its client waits
    #[arg(long = "slow-patience", value_name = "TIME", default_value = "300ms")]
    pub slow_patience_ms: Millis,
    /// How long requests arrive for, in each run
    #[arg(long = "duration", value_name = "TIME", default_value = "30s")]
    pub duration_ms: Millis,
    /// Client connections, all open throughout
    #[arg(long, value_name = "N", default_value = "10000", value_parser = count(20_000))]
    pub connections: usize,
    /// One request on every connection at once, instead of a steady stream
    #[arg(long, conflicts_with = "duration_ms")]
    pub burst: bool,
    /// The same seed gives the same schedule
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
    #[command(flatten)]
    #[serde(flatten)]
    pub limits: Limits,
}

impl Default for Point {
    fn default() -> Point {
        Point::parse_from(["gateway"])
    }
}

impl Point {
    /// What no single option shows to be wrong.
    pub fn check(&self) -> Result<()> {
        let (min, max) = (self.query_min_ms, self.query_max_ms);
        ensure!(min <= max, "--query-min {min} is above --query-max {max}");
        let limit = self.limits.sub_deadline_ms;
        ensure!(
            max < limit,
            "--query-max {max} does not fit in --sub-deadline {limit}"
        );
        let requests = self.load * self.nominal_capacity() * self.duration_ms.0 as f64 / 1000.0;
        ensure!(
            self.burst || requests <= MOST_REQUESTS,
            "that is about {requests:.0} requests a run, and the most is {MOST_REQUESTS}: \
             lower --load or --duration"
        );
        Ok(())
    }

    /// Requests a second, if a query cost nothing but its own time.
    pub fn nominal_capacity(&self) -> f64 {
        1000.0 * self.limits.pool as f64 / self.mean_query_ms()
    }

    pub(super) fn query_ms(&self) -> RangeInclusive<u64> {
        self.query_min_ms.0..=self.query_max_ms.0
    }

    pub(super) fn mean_query_ms(&self) -> f64 {
        (self.query_min_ms.0 + self.query_max_ms.0) as f64 / 2.0
    }
}

/// From 1 ms to an hour. Written with its unit on the command line, and as a number in JSON.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd, Serialize)]
pub struct Millis(pub u64);

impl FromStr for Millis {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Millis, Self::Err> {
        let allowed = Duration::from_millis(1)..=Duration::from_hours(1);
        let time = humantime::parse_duration(text).ok();
        (time.filter(|time| allowed.contains(time)).map(Millis::from))
            .ok_or("give a time from 1ms to 1h with its unit, such as 250ms or 30s")
    }
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        humantime::format_duration((*self).into()).fmt(f)
    }
}

impl From<Duration> for Millis {
    fn from(time: Duration) -> Millis {
        Millis(time.as_millis() as u64)
    }
}

impl From<Millis> for Duration {
    fn from(Millis(millis): Millis) -> Duration {
        Duration::from_millis(millis)
    }
}

fn count(most: u64) -> RangedU64ValueParser<usize> {
    (1..=most).into()
}

pub fn percent(text: &str) -> Result<f64, String> {
    let percent = number_in(text.trim_end_matches('%'), 0.0..=100.0)?;
    Ok(percent.abs())
}

pub fn ratio(text: &str) -> Result<f64, String> {
    number_in(text, 0.01..=100.0)
}

fn number_in(text: &str, allowed: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| allowed.contains(number));
    number.ok_or_else(|| {
        format!(
            "give a number from {} to {}",
            allowed.start(),
            allowed.end()
        )
    })
}
