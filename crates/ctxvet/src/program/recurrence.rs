//! Whether the code shows that a stream is used as before, after a future was dropped on it.

use super::{Code, Interruption, Rival, What};
use crate::flow::{Id, Kind};

/// A timeout of at most this many milliseconds only polls, so it expires in ordinary use.
const POLL: u64 = 1000;

impl Code<'_> {
    /// What the finding of a loss takes on trust. `again` is the next use in this function.
    pub(super) fn assumed_of(self, loss: &Interruption, again: Option<Id>) -> Option<&'static str> {
        let last = *loss.effect.chain.last()?;
        let inner = self.code_at(last);
        if inner.suspends(last.node)
            && let Some(assumption) = inner.pause_at(last.node).assumption()
        {
            return Some(assumption);
        }
        let is_select = *self.kind(loss.at) == Kind::Select;
        let holds_item = matches!(loss.effect.what, What::Holds | What::Owes);
        match again {
            _ if loss.rival == Rival::Stop => Some("the work goes on after it is told to stop"),
            _ if loss.is_reported => Some("the caller goes on after this very error"),
            _ if holds_item && !is_select && loss.rival == Rival::Timer && !self.polls(loss.at) => {
                Some("the timeout is not meant to give the item up")
            }
            Some(_) if self.afterwards(loss).contains(&loss.at) => None,
            Some(_) => Some("the later use is more than a goodbye"),
            None if self.polls(loss.at) || self.is_called_in_loop_on(loss) => None,
            None if is_select && loss.rival == Rival::Work && !holds_item => None,
            None => Some("the caller calls it again"),
        }
    }

    fn polls(self, timeout: Id) -> bool {
        let (Kind::Call(_), &[time, _]) = (self.kind(timeout), self.children(timeout)) else {
            return false;
        };
        self.milliseconds(time).is_some_and(|it| it <= POLL)
    }

    /// Whether some caller lends the same stream on each turn of a loop.
    fn is_called_in_loop_on(self, loss: &Interruption) -> bool {
        let Some(place) = &loss.effect.place else {
            return false;
        };
        self.call_sites().any(|site| {
            let caller = self.code_at(site);
            let lent = caller.place(caller.children(site.node)[place.root]);
            (lent.zip(caller.loop_around(site.node)))
                .is_some_and(|(lent, round)| caller.outlives(&lent, round))
        })
    }
}
