//! The places that drop a future before it has finished: `select!`, timeouts and their like.

use super::Code;
use crate::flow::{Aftermath, Id, Kind, Var, has_fragment, is_among};

const TIMERS: &str = "sleep sleep_until delay_for delay_until tick after";
const STOPS: &str = "cancel shutdown shut_down ctrl_c stop sigterm sigint terminat kill exit quit \
    abort signal closed halt done interrupt";

/// What can get there before a future does.
#[derive(Clone, Copy, PartialEq)]
pub enum Rival {
    Timer,
    /// A signal that the work is no longer wanted.
    Stop,
    Work,
}

pub struct Race {
    /// The `Select`, or the call of `timeout` or its like.
    pub at: Id,
    pub future: Id,
    /// Each rival, with what runs if it wins.
    pub rivals: Vec<(Rival, Aftermath)>,
}

/// A `select!` in tokio has at most 64 branches.
const MAX_BRANCHES: usize = 64;

impl Code<'_> {
    pub fn races(self) -> Vec<Race> {
        let mut races = Vec::new();
        for id in self.ids() {
            match self.kind(id) {
                Kind::Select => {
                    races.extend(self.branches(id));
                    races.extend(
                        self.children(id)
                            .iter()
                            .flat_map(|&it| self.limited(it, it)),
                    );
                }
                Kind::Await => races.extend(self.limited(self.children(id)[0], id)),
                _ => {}
            }
        }
        races
    }

    pub fn has_precondition(self, select: Id) -> bool {
        self.parent(select)
            .is_some_and(|it| self.entry(it) < self.entry(select))
    }

    /// `None` if this future never finishes.
    pub fn as_rival(self, future: Id) -> Option<Rival> {
        let mut parts = self.parts_of(future);
        // `Fuse::terminated()` stands in for a branch that is switched off.
        parts.retain(|&it| self.callee(it) != "terminated");
        let is_timer = |&it: &Id| match self.kind(it) {
            Kind::Call(path) if path.segments.iter().any(|it| it == "Delay") => true,
            _ => is_among(self.callee(it), TIMERS),
        };
        // The arguments of a call may name a token without the call being a wait for it.
        let names_stop = |it: Id| match (self.kind(it), self.children(it)) {
            (Kind::Method(name), [receiver, ..]) => {
                has_fragment(name, STOPS) || self.speaks_of(*receiver, STOPS)
            }
            (Kind::Call(path), _) => has_fragment(path.last(), STOPS),
            (Kind::Async, _) => self.subtree(it).count() < 40 && self.speaks_of(it, STOPS),
            _ => self.speaks_of(it, STOPS),
        };
        match () {
            _ if *self.kind(future) == Kind::Other || self.callee(future) == "pending" => None,
            _ if parts.iter().any(is_timer) => Some(Rival::Timer),
            _ if self.is_handled_in_passing(future) => Some(Rival::Work),
            _ if names_stop(future) || parts.iter().any(|&it| names_stop(it)) => Some(Rival::Stop),
            _ => Some(Rival::Work),
        }
    }

    /// Whether a branch takes a message and its handler has no way to stop, whatever it is called.
    fn is_handled_in_passing(self, future: Id) -> bool {
        let may_stop = |id| {
            matches!(
                self.kind(id),
                Kind::Break(_) | Kind::Return | Kind::Halt | Kind::Assign(_)
            )
        };
        let is_branch = self
            .parent(future)
            .is_some_and(|it| *self.kind(it) == Kind::Select);
        let handles =
            |arm: Id| !self.bound_at(self.entry(arm)).is_empty() && !self.nearby(arm).any(may_stop);
        is_branch
            && is_among(self.callee(future), "recv next")
            && self.loop_around(future).is_some()
            && self.arm_of(future).is_some_and(handles)
    }

    /// The variable that holds this future, and whether the future is only borrowed from it.
    pub fn holder(self, future: Id) -> Option<(Var, bool)> {
        match (self.kind(future), self.children(future)) {
            (Kind::Variable(var), _) => Some((*var, self.is_polled_in_place(*var, future))),
            (Kind::Borrow, &[inner]) => Some((self.holder(inner)?.0, true)),
            (Kind::Method(name), &[inner]) if name == "as_mut" => {
                Some((self.holder(inner)?.0, true))
            }
            (Kind::Method(name), &[inner]) if name == "fuse" => self.holder(inner),
            _ => None,
        }
    }

    /// The `select!` of futures borrows a bare variable. One from outside the loop cannot be moved.
    fn is_polled_in_place(self, var: Var, future: Id) -> bool {
        (self.parent(future)).is_some_and(|it| *self.kind(it) == Kind::Select)
            && (self.loop_around(future)).is_some_and(|it| !self.is_declared_in(var, it))
            && self.assigned_to(var).next().is_none()
    }

    fn branches(self, select: Id) -> Vec<Race> {
        let futures = || self.children(select).iter().copied().take(MAX_BRANCHES);
        let as_rival = |future| {
            Some((
                future,
                (
                    self.as_rival(future)?,
                    self.when_chosen(self.arm_of(future)?),
                ),
            ))
        };
        let all: Vec<_> = futures().filter_map(as_rival).collect();
        let race = |future| {
            let others = all.iter().filter(|it| it.0 != future);
            Race {
                at: select,
                future,
                rivals: others.map(|it| it.1.clone()).collect(),
            }
        };
        futures()
            .map(race)
            .filter(|it| !it.rivals.is_empty())
            .collect()
    }

    /// An arm that ends in `None` or `Event::Stop` leads only to the code that handles that.
    pub fn when_chosen(self, arm: Id) -> Aftermath {
        let mut value = arm;
        while let (Kind::Arm(_) | Kind::Block, &[.., last]) =
            (self.kind(value), self.children(value))
        {
            value = last;
        }
        let jumps = |id| {
            matches!(
                self.kind(id),
                Kind::Continue(_) | Kind::Break(_) | Kind::Return
            )
        };
        let variant = match self.kind(value) {
            Kind::Path(path) | Kind::Call(path) => path.last(),
            Kind::Literal(text) => text,
            _ => "",
        };
        let is_variant = variant.starts_with(char::is_uppercase) || is_among(variant, "true false");
        match is_variant && !self.nearby(arm).any(jumps) {
            true => self.when_it_is(value, variant),
            false => Aftermath::at(vec![self.entry(arm)]),
        }
    }

    /// The races of an awaited call such as `timeout(limit, future)`, whose result is at `result`.
    fn limited(self, awaited: Id, result: Id) -> Vec<Race> {
        let mut races = Vec::new();
        for at in self.wrappers(awaited) {
            let (name, arguments) = (self.callee(at), self.children(at));
            let is_method = matches!(self.kind(at), Kind::Method(_));
            let race = |future, rival, failure| Race {
                at,
                future,
                rivals: vec![(rival, self.when_it_is(result, failure))],
            };
            if let Some(callee) = self.callees(at).next() {
                let failure = if callee
                    .function
                    .returns
                    .mentions(&|it| it.ends_with("Result"))
                {
                    "Err"
                } else {
                    "None"
                };
                let raced = callee.summary().raced.iter();
                races.extend(
                    raced.filter_map(|&(var, rival)| {
                        Some(race(*arguments.get(var)?, rival, failure))
                    }),
                );
                continue;
            }
            match (name, arguments) {
                ("timeout" | "timeout_at" | "with_timeout" | "deadline", &[first, second]) => {
                    // async-std's takes the time first, as tokio's does. A method takes it last.
                    races.push(race(
                        if is_method { first } else { second },
                        Rival::Timer,
                        "Err",
                    ));
                }
                ("run" | "run_owned", &[ctx, future]) if self.type_of(ctx).is(super::CONTEXT) => {
                    races.push(race(future, Rival::Timer, "Err"));
                }
                ("run_until_cancelled" | "run_until_cancelled_owned", &[_, future])
                | ("with_cancellation_token", &[future, _]) => {
                    races.push(race(future, Rival::Stop, "None"))
                }
                ("select" | "try_select" | "race" | "or", &[left, right])
                    if !is_method || name == "race" || name == "or" =>
                {
                    races.extend(self.as_rival(right).map(|it| race(left, it, "Right")));
                    races.extend(self.as_rival(left).map(|it| race(right, it, "Left")));
                }
                _ => {}
            }
        }
        races
    }

    /// The awaited call, and the calls that it only decorates.
    pub(super) fn wrappers(self, future: Id) -> impl Iterator<Item = Id> {
        let inner = move |&id: &Id| match self.kind(id) {
            Kind::Variable(var) => self.variables[*var].source,
            Kind::Method(name)
                if is_among(
                    name,
                    "instrument in_current_span fuse boxed map_err with_cause",
                ) =>
            {
                Some(self.children(id)[0])
            }
            _ => None,
        };
        std::iter::successors(Some(future), inner).take(8)
    }

    /// How a finding names a race.
    pub fn race_name(self, at: Id) -> String {
        match self.kind(at) {
            Kind::Select => "`select!`".into(),
            _ => format!("`{}`", self.callee(at)),
        }
    }

    pub fn is_spawn(self, id: Id) -> bool {
        (self.callee(id).starts_with("spawn") || self.callee(id) == "on_upgrade")
            && !self.children(id).is_empty()
    }
}
