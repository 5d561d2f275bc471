//! What is compared: the five strategies, and two additions to `context` for overload.

use std::fmt;
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Point;
use crate::service::{Config, Refusal, Strategy};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Contender {
    /// The work runs to its end
    None,
    /// A flag is looked at before the query
    Flag,
    /// A channel ends the work, and the query is stopped
    KillChannel,
    /// The work is dropped, and the query runs on
    DropOnly,
    /// The request's context ends the work, and the query is stopped
    Context,
    /// context, with the budget as each request's deadline
    Deadline,
    /// deadline, and work that can no longer meet it is refused
    Refusing,
}

impl Contender {
    pub const STRATEGIES: [Contender; 5] = [
        Contender::None,
        Contender::Flag,
        Contender::KillChannel,
        Contender::DropOnly,
        Contender::Context,
    ];

    /// `capacity` is in requests a second.
    pub fn config(self, point: &Point, capacity: f64) -> Config {
        let mut config = point.limits.config();
        config.strategy = match self {
            Contender::None => Strategy::None,
            Contender::Flag => Strategy::Flag,
            Contender::KillChannel => Strategy::KillChannel,
            Contender::DropOnly => Strategy::DropOnly,
            Contender::Context | Contender::Deadline | Contender::Refusing => Strategy::Context,
        };
        if matches!(self, Contender::Deadline | Contender::Refusing) {
            config.request_timeout = config.request_timeout.min(config.budget);
        }
        if self == Contender::Refusing {
            let query_needs = Duration::from(point.query_max_ms);
            let longest_wait = config.request_timeout.saturating_sub(query_needs);
            config.refusal = Some(Refusal {
                query_needs,
                queue_places: (capacity * longest_wait.as_secs_f64()).ceil() as usize,
            });
        }
        config
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let value = self.to_possible_value().expect("none is skipped");
        f.write_str(value.get_name())
    }
}
