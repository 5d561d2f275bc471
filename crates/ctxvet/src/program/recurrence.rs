//! Whether the code shows that a stream is used as before, after a future was dropped on it.

use super::{Code, Interruption, Pause, Rival, Site, What};
use crate::flow::{Change, Id, Kind, has_word};

/// A timeout of at most this many milliseconds only polls, so it expires in ordinary use.
const POLL: u64 = 1000;
/// How many of the tests that can leave a loop are looked at.
const MAX_TESTS: usize = 64;

impl Code<'_> {
    /// What the finding of a loss takes on trust. `again` is the next use in this function.
    pub(super) fn assumed_of(self, loss: &Interruption, again: Option<Id>) -> Option<&'static str> {
        let last = *loss.effect.chain.last()?;
        let inner = self.code_at(last);
        let holds_item = matches!(loss.effect.what, What::Holds | What::Owes);
        // The call that takes the item is in the same function as the await that holds it.
        let before = loss.effect.chain.iter().rev().nth(1);
        let taken = before.filter(|_| holds_item).map(|it| it.node);
        let wanted = if holds_item {
            Pause::Long
        } else {
            Pause::Unknown
        };
        if inner.suspends(last.node)
            && let Some(assumption) = inner.pause_at(last.node).assumption(wanted)
        {
            return Some(assumption);
        }
        let is_select = *self.kind(loss.at) == Kind::Select;
        match again {
            _ if loss.rival == Rival::Stop => Some("the work goes on after it is told to stop"),
            _ if loss.is_reported => Some("the caller goes on after this very error"),
            _ if loss.at == loss.future && loss.effect.what.is_output() => {
                Some("the write that was given up was not the last")
            }
            _ if holds_item && !is_select && loss.rival == Rival::Timer && !self.polls(loss.at) => {
                Some("the timeout is not meant to give the item up")
            }
            _ if taken.is_some_and(|it| inner.writes_to_item(last.node, it)) => {
                Some("a write to a new connection has to wait")
            }
            _ if taken.is_some_and(|it| inner.callee(it) == "tick") => {
                Some("the next tick does not make up for it")
            }
            Some(_) if self.surely_repeats(loss) => None,
            Some(_) => Some("the later use is reached, and is more than a goodbye"),
            None if (loss.effect.place.as_ref()).is_some_and(|it| self.is_owned(it.root)) => {
                Some("the caller has another handle to what it passed by value")
            }
            None if self.callers_leave_after(loss) => Some("a caller reads on after this result"),
            None if self.polls(loss.at) || self.is_called_in_loop_on(loss) => None,
            None if is_select && loss.rival == Rival::Work && !holds_item => None,
            None => Some("the caller calls it again"),
        }
    }

    /// Whether an await writes to what was just taken, such as a connection, which still has room.
    fn writes_to_item(self, wait: Id, taken: Id) -> bool {
        let &[call] = self.awaited_at(wait) else {
            return false;
        };
        let (name, arguments) = (self.callee(call), self.children(call));
        let sink = match *arguments {
            [_, sink] if name.ends_with("_to") => sink,
            [sink, _] => sink,
            // A request's `send()` waits for the answer.
            _ => return false,
        };
        has_word(name, "send write") && self.depends_on(sink, taken, 3)
    }

    /// Whether the race is run again, on a path where no test of its outcome may leave the loop.
    fn surely_repeats(self, loss: &Interruption) -> bool {
        let Some(round) = self.loop_around(loss.at) else {
            return false;
        };
        let leaves = |id| matches!(self.kind(id), Kind::Break(_) | Kind::Return);
        let exit_tests = Vec::from_iter(
            (self.nearby(round))
                .filter(|&it| *self.kind(it) == Kind::Choice && self.nearby(it).any(leaves))
                .map(|it| self.children(it)[0])
                .filter(|&it| *self.kind(it) != Kind::Select)
                .take(MAX_TESTS),
        );
        // What another branch of a `select!` brings is tested for its own sake.
        let outcome = (loss.rival == Rival::Timer).then_some(loss.at);
        let tests_outcome =
            |id| exit_tests.contains(&id) && outcome.is_some_and(|it| self.depends_on(id, it, 3));
        let sets_exit_flag = |id| match (self.kind(id), self.children(id)) {
            (Kind::Assign(Change::Set), &[value, flag]) if !self.variants_of(value).is_empty() => {
                let is_flag = |it| self.kind(it) == self.kind(flag);
                matches!(self.kind(flag), Kind::Variable(_) | Kind::Field(_))
                    && id > loss.at
                    && exit_tests
                        .iter()
                        .any(|&it| self.subtree(it).take(4).any(is_flag))
            }
            _ => false,
        };
        let reached = self.afterwards_until(loss, |it| tests_outcome(it) || sets_exit_flag(it));
        reached.contains(&self.made_at(loss).unwrap_or(loss.at))
    }

    /// Whether a value is worked out from that of `origin`.
    fn depends_on(self, value: Id, origin: Id, lets: usize) -> bool {
        let variables = self.nearby(value).filter_map(|it| self.variable(it));
        let mut sources = variables.filter_map(|it| self.variables[it].source).take(4);
        self.subtree(value).contains(&origin)
            || (lets > 0 && sources.any(|it| self.depends_on(it, origin, lets - 1)))
    }

    fn polls(self, timeout: Id) -> bool {
        self.limit_of(timeout).is_some_and(|it| it <= POLL)
    }

    /// Whether every caller has a loop, and leaves it on each variant that the loss returns.
    fn callers_leave_after(self, loss: &Interruption) -> bool {
        let leaves = |site: Site, variants: &[String]| {
            let (caller, call) = (self.code_at(site), site.node);
            let wait = (caller.parent(call)).filter(|&it| *caller.kind(it) == Kind::Await);
            (wait.zip(caller.loop_around(call))).is_some_and(|(wait, _)| {
                let starts = caller.when_it_gives(wait, variants).starts;
                !starts.is_empty() && !caller.reach(&starts, |_| false).contains(&call)
            })
        };
        let all_leave = |variants: Vec<String>| {
            !variants.is_empty() && self.call_sites().all(|it| leaves(it, &variants))
        };
        // The aftermath of an arm that ends in a variant starts past that variant.
        let value_of = |future: Id| {
            let arm = self.arm_of(future)?;
            let last = self
                .subtree(arm)
                .rfind(|&it| !matches!(self.kind(it), Kind::Arm(_) | Kind::Block));
            last.filter(|&it| self.is_result(it))
        };
        let mut rivals = (self.children(loss.at).iter()).filter(|&&it| it != loss.future);
        self.call_sites().next().is_some()
            && (all_leave(self.result_after(loss))
                || (*self.kind(loss.at) == Kind::Select
                    && rivals
                        .all(|&it| value_of(it).is_some_and(|it| all_leave(self.variants_of(it))))))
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
