//! Reads and lowers the task's budget, which is how an await that is ready can be cut.
//!
//! Each of tokio's operations spends a unit of budget, and returns `Pending` if there is none,
//! however ready it is. A poll that starts with `n` units therefore stops at operation `n + 1`.

use std::task::{Context, Poll, Waker};

use tokio::task::coop::{RestoreOnPending, has_budget_remaining, poll_proceed};

use crate::spy::{self, Notes, PollFn};

/// Far more than the 128 units that a task gets. Only an `unconstrained` one has as many.
const UNLIMITED: usize = 1024;

/// What one poll did with its budget.
pub(crate) struct Spending {
    pub units: usize,
    /// It waits only in operations that will ask for a unit before they go on.
    pub waits_in_tokio: bool,
}

pub(crate) fn measure(cx: &mut Context, future: PollFn) -> (Poll<()>, Spending) {
    let before = left();
    let (poll, Notes { arranged, .. }) = spy::watch(cx, left, future);
    let after = left();
    // An operation holds a unit while it registers its waker, and gives it back if it waits.
    let holds_a_unit = arranged.iter().all(|left| **left < after);
    let spending = Spending {
        units: before.saturating_sub(after),
        waits_in_tokio: holds_a_unit && !arranged.is_empty(),
    };
    (poll, spending)
}

/// Leaves the task `units`, until the result is dropped.
pub(crate) fn lower_to(units: usize) -> Option<RestoreOnPending> {
    spend(left().saturating_sub(units)).1
}

fn left() -> usize {
    spend(UNLIMITED).0
}

/// Spends up to `most` units and counts them. Dropping the first unit gives them all back.
fn spend(most: usize) -> (usize, Option<RestoreOnPending>) {
    let mut cx = Context::from_waker(Waker::noop());
    let (mut spent, mut first) = (0, None);
    while spent < most
        && has_budget_remaining()
        && let Poll::Ready(unit) = poll_proceed(&mut cx)
    {
        spent += 1;
        match first {
            None => first = Some(unit),
            Some(_) => unit.made_progress(),
        }
    }
    (spent, first)
}
