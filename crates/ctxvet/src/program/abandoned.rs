//! What becomes of a stream or a channel after a future was dropped halfway through using it.

use std::collections::BTreeSet;

use super::{Code, Effect, Race, Rival, What};
use crate::finding::Finding;
use crate::flow::{Aftermath, Change, Id, Kind, has_fragment, is_among};
use crate::rule::Rule;

/// After a call with such a name, a stream is closed or is a new one.
const GIVES_UP: &str = "connect close shutdown reset kill restart respawn poison invalidate \
    teardown abort terminate discard broken reopen resync";

/// A loss that has happened, because of a race here or in a callee that has returned.
pub struct Interruption {
    /// The race, or the call of the function that holds it.
    pub at: Id,
    pub future: Id,
    pub effect: Effect,
    pub rival: Rival,
    /// A callee has returned it as an error.
    pub(super) is_reported: bool,
    aftermath: Aftermath,
}

/// A function may return with this loss behind it.
#[derive(Clone)]
pub struct Abandoned {
    effect: Effect,
    rival: Rival,
    /// It then returns an `Err`.
    fails: bool,
    /// It, or a callee, then returns an `Err` or `false`.
    is_reported: bool,
    /// The variants that it then returns, if they are always the same.
    gives: Vec<String>,
}

impl Code<'_> {
    pub fn interruptions(self, races: &[Race]) -> Vec<Interruption> {
        let mut all = Vec::new();
        for &Race {
            at,
            future,
            ref rivals,
        } in races
        {
            for effect in self
                .effects_of(future)
                .into_iter()
                .filter(|it| it.what.loses_data())
            {
                // A `select!` that is left after a signal to stop is winding down.
                let goes_on = |it: &&(Rival, _)| {
                    it.0 != Rival::Stop
                        || *self.kind(at) != Kind::Select
                        || (effect.what == What::HalfRead && self.comes_back(&it.1, at))
                };
                for (rival, aftermath) in rivals.iter().filter(goes_on).cloned() {
                    all.push(Interruption {
                        at,
                        future,
                        effect: effect.clone(),
                        rival,
                        is_reported: false,
                        aftermath,
                    });
                }
            }
        }
        for &at in self.resolved.callees.keys() {
            if !self.surely_runs(at, |it| !it.summary().abandoned.is_empty()) {
                continue;
            }
            for left in self.callees(at).flat_map(|it| &it.summary().abandoned) {
                let Some(effect) = self.seen_from(at, &left.effect) else {
                    continue;
                };
                let aftermath = match self.parent(at).map(|it| (it, self.kind(it))) {
                    Some((wait, Kind::Await)) if left.fails => self.when_it_is(wait, "Err"),
                    Some((wait, Kind::Await)) => self.when_it_gives(wait, &left.gives),
                    _ => continue,
                };
                all.push(Interruption {
                    at,
                    future: at,
                    effect,
                    rival: left.rival,
                    is_reported: left.is_reported,
                    aftermath,
                });
            }
        }
        all
    }

    /// What runs after the loss, for as long as it matters.
    fn afterwards(self, loss: &Interruption) -> BTreeSet<Id> {
        self.afterwards_until(loss, |_| false)
    }

    pub(super) fn afterwards_until(
        self,
        loss: &Interruption,
        is_barrier: impl Fn(Id) -> bool,
    ) -> BTreeSet<Id> {
        let place = loss.effect.place.as_ref();
        let touches = |&id: &Id| {
            place
                .zip(self.place(id))
                .is_some_and(|(a, b)| a.overlaps(&b))
        };
        let holder = self.holder(loss.future).map(|it| it.0);
        self.reach(&loss.aftermath.starts, |id| {
            match (self.kind(id), self.children(id)) {
                _ if is_barrier(id) => true,
                // A future that is kept in a variable may be resumed.
                (Kind::Variable(var), _) => Some(*var) == holder,
                (Kind::Bind, _) => {
                    place.is_some_and(|it| self.variables[it.root].declared == Some(id))
                }
                (Kind::Assign(Change::Set), [_, target]) => touches(target) || self.ends_loop(id),
                (Kind::Method(_) | Kind::Call(_), arguments) => {
                    let name = self.callee(id);
                    // `is_connected()` only asks, and a branch such as `closed()` only waits.
                    let only_looks = || {
                        is_among(
                            name.split('_').next().unwrap_or(name),
                            "is has should needs",
                        ) || self.ancestors(id).any(|it| *self.kind(it) == Kind::Select)
                    };
                    (has_fragment(name, GIVES_UP) || is_among(name, "drop take clear"))
                        && arguments.iter().any(touches)
                        && !only_looks()
                }
                _ => false,
            }
        })
    }

    /// Whether this is `running = false` in a `while running`.
    fn ends_loop(self, assignment: Id) -> bool {
        let (Kind::Assign(_), &[value, flag]) = (self.kind(assignment), self.children(assignment))
        else {
            return false;
        };
        let first_test = |it: Id| {
            self.subtree(it)
                .take_while(move |&it| {
                    !matches!(self.kind(it), Kind::Select | Kind::Await | Kind::Break(_))
                })
                .take(20)
                // A precondition only switches a branch off.
                .filter(move |&test| self.ancestors(test).any(|around| around == it))
        };
        matches!(self.kind(value), Kind::Literal(it) if it == "true" || it == "false")
            && self
                .loop_around(assignment)
                .is_some_and(|it| first_test(it).any(|it| self.kind(it) == self.kind(flag)))
    }

    /// Whether control can come from there to the same `select!` again.
    pub fn comes_back(self, aftermath: &Aftermath, select: Id) -> bool {
        let Some(round) = self.loop_around(select) else {
            return false;
        };
        self.reach(&aftermath.starts, |it| it >= round || self.ends_loop(it))
            .contains(&select)
    }

    /// A finding, if the loss matters. `cause` is said of the await that loses.
    pub fn loss_finding(
        self,
        rule: &'static Rule,
        loss: &Interruption,
        lost: &str,
        cause: &str,
        fix: &str,
    ) -> Option<Finding> {
        let name = loss
            .effect
            .place
            .as_ref()
            .map_or("it".into(), |it| format!("`{}`", self.name_of(it)));
        let again = self.used_again(loss);
        let sequel = match again {
            Some(again) => self.link(self.site(again), format!("{name} is used again here")),
            None if self.leaves_to_caller(loss) => self.link(
                self.site(loss.at),
                format!("this returns, and the caller still has {name}"),
            ),
            None => return None,
        };
        let message = format!(
            "{} can drop a future halfway, and {lost}",
            self.race_name(loss.at)
        );
        let mut finding = self.finding(rule, loss.effect.chain[0].node, message, fix);
        finding.chain = self.chain(&loss.effect.chain, cause);
        finding.chain.push(sequel);
        finding.assumption = self.assumed_of(loss, again);
        Some(finding)
    }

    /// Whether a function that gives one event at a time returns normally after the loss.
    fn leaves_to_caller(self, loss: &Interruption) -> bool {
        let is_lent = loss
            .effect
            .place
            .as_ref()
            .is_some_and(|it| it.root < self.function.parameters);
        is_lent
            && loss.at != loss.future
            && loss.rival != Rival::Stop
            && !loss.effect.what.is_output()
            && (loss.effect.what == What::HalfRead || *self.kind(loss.at) == Kind::Select)
            && (has_fragment(&self.function.name, "next recv receive poll read")
                || (self.function.is_public
                    && self.function.returns.mentions(&|it| it == "Option")
                    && self.function.exclusive.contains(&0)))
            && self.is_whole_body(self.frame(loss.at))
            && self.returns_after(loss) == Some(false)
    }

    /// The `let` of the lost future, if it has one.
    pub(super) fn made_at(self, loss: &Interruption) -> Option<Id> {
        self.variables[self.holder(loss.future)?.0].declared
    }

    /// Where the same stream or channel is next used in the same direction.
    fn used_again(self, loss: &Interruption) -> Option<Id> {
        let made = self.made_at(loss);
        let is_same = |other: &Effect| match (&loss.effect.place, &other.place) {
            // An item that is lost once, on the way out of a loop, was given up with the loop.
            _ if matches!(loss.effect.what, What::Holds | What::Owes | What::Declared) => false,
            (Some(a), Some(b)) => a == b && other.what.is_output() == loss.effect.what.is_output(),
            _ => false,
        };
        let uses = |id| {
            self.awaited_at(id)
                .iter()
                .any(|&it| self.effects_of(it).iter().any(is_same))
        };
        let reached = self.afterwards(loss);
        let again = self
            .ancestors(loss.future)
            .find(|&it| self.suspends(it))
            .filter(|it| reached.contains(it));
        again.or_else(|| reached.into_iter().find(|&id| Some(id) == made || uses(id)))
    }

    /// The losses on a parameter with which this function can return.
    pub(super) fn abandoned(self, races: &[Race]) -> Vec<Abandoned> {
        let mut all: Vec<Abandoned> = Vec::new();
        for loss in self.interruptions(races) {
            let is_lent = loss
                .effect
                .place
                .as_ref()
                .is_some_and(|it| it.root < self.function.parameters);
            let is_new = !all
                .iter()
                .any(|it| it.effect.is_like(&loss.effect) && !it.fails);
            if !is_lent
                || !is_new
                || all.len() == 8
                || loss.rival == Rival::Stop
                || loss.effect.what == What::Owes
                || self.leaves_to_caller(&loss)
                || !self.is_whole_body(self.frame(loss.at))
                || self.used_again(&loss).is_some()
            {
                continue;
            }
            // Items are given up on purpose when another branch brings an error, or ends a long run.
            let gives_up = |&fails: &bool| {
                (fails || self.holder(loss.future).is_some())
                    && loss.rival == Rival::Work
                    && loss.effect.what == What::Holds
            };
            if let Some(fails) = self.returns_after(&loss).filter(|it| !gives_up(it)) {
                let gives = self.result_after(&loss);
                all.push(Abandoned {
                    is_reported: loss.is_reported || fails || gives == ["false"],
                    gives,
                    effect: loss.effect,
                    rival: loss.rival,
                    fails,
                });
            }
        }
        all
    }

    pub(super) fn result_after(self, loss: &Interruption) -> Vec<String> {
        let is_value = |&id: &Id| {
            !matches!(
                self.kind(id),
                Kind::Block | Kind::Arm(_) | Kind::Choice | Kind::Return | Kind::Async
            ) && self.is_result(id)
        };
        let mut results =
            (self.afterwards(loss).into_iter().filter(is_value)).map(|it| self.variants_of(it));
        let first = results
            .next()
            .filter(|first| results.all(|it| it == *first));
        first.unwrap_or_default()
    }

    /// If the function can return after the loss, whether it then always fails.
    fn returns_after(self, loss: &Interruption) -> Option<bool> {
        let reached = self.afterwards(loss);
        let fails = loss.aftermath.fails || reached.iter().any(|&it| self.is_failure(it));
        (fails || reached.iter().any(|&it| self.is_exit(it))).then_some(fails)
    }
}
