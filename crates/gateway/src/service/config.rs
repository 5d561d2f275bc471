//! What can be set.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Strategy;

/// Not `Debug`, because each may hold a password.
#[derive(Clone, Deserialize, Serialize)]
pub struct Urls {
    pub postgres: String,
    pub redis: String,
    pub api: String,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Config {
    pub strategy: Strategy,
    pub pool_size: usize,
    pub request_timeout: Duration,
    /// For each wait for a connection, each call to a required source, and each clean-up.
    pub sub_deadline: Duration,
    /// The p99 target. The optional source may use half of it.
    pub budget: Duration,
    /// A longer wait for a connection is counted as an exhaustion.
    pub exhaustion: Duration,
    /// How long requests may go on after a shutdown has begun.
    pub grace: Duration,
    pub refusal: Option<Refusal>,
}

/// When to turn a request away instead of letting it wait for a connection.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Refusal {
    /// A request with less time left than this is hopeless.
    pub query_needs: Duration,
    pub queue_places: usize,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            strategy: Strategy::Context,
            pool_size: 64,
            request_timeout: Duration::from_secs(30),
            sub_deadline: Duration::from_secs(2),
            budget: Duration::from_millis(500),
            exhaustion: Duration::from_millis(250),
            grace: Duration::from_secs(10),
            refusal: None,
        }
    }
}
