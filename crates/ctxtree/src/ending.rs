//! The event that ended a context, and the one order in which all events fall.

use tokio::time::Instant;

use crate::cause::{Cause, Reason};
use crate::error::Error;
use crate::sync;

#[derive(Clone)]
pub(crate) struct Ending {
    at: Instant,
    /// Orders events at one instant, as on a paused or coarse clock. Cancels
    /// count from 1, so a deadline, with 0, wins a tie.
    ticket: u64,
    reason: Reason,
}

impl Ending {
    pub(crate) fn deadline(at: Instant, reason: Reason) -> Ending {
        Ending {
            at,
            ticket: 0,
            reason,
        }
    }

    /// Stamps a cancel. Every cancel needs a stamp, even one of a lone leaf: a
    /// merge made afterwards must still know which of its parents ended first.
    #[inline]
    pub(crate) fn stamp() -> (Instant, u64) {
        // The ticket comes first: it publishes the doomed states before the
        // clock is read.
        let ticket = sync::next_ticket();
        (sync::now(), ticket)
    }

    #[inline]
    pub(crate) fn cancel(at: Instant, ticket: u64, reason: Reason) -> Ending {
        Ending { at, ticket, reason }
    }

    pub(crate) fn at(&self) -> Instant {
        self.at
    }

    pub(crate) fn order(&self) -> (Instant, u64) {
        (self.at, self.ticket)
    }

    pub(crate) fn kind(&self) -> Error {
        match self.ticket {
            0 => Error::DeadlineExceeded,
            _ => Error::Canceled,
        }
    }

    pub(crate) fn into_cause(self) -> Cause {
        Cause::new(self.kind(), self.reason)
    }
}
