//! Which futures are timers that start when they are made, and how long they run.

use super::Code;
use crate::flow::{Id, Kind, has_fragment, is_among, milliseconds_in};

/// A duration with one of these in it is worked out afresh for each turn.
const VARYING: &str = "elapsed remaining duration_since until next backoff retry left";
/// How many `let`s and wrappers are followed to a timer or its duration.
const MAX_DEPTH: usize = 6;
/// A longer function does more than sleep.
const MAX_HELPER_NODES: usize = 60;

impl Code<'_> {
    /// The length of a duration, a `sleep` or an interval's `tick`, if the file states it.
    pub fn milliseconds(self, id: Id) -> Option<u64> {
        self.evaluate(id, MAX_DEPTH)
    }

    /// The limit of a call such as `timeout(limit, future)`, if the file states it.
    pub fn limit_of(self, timeout: Id) -> Option<u64> {
        match (self.kind(timeout), self.children(timeout)) {
            (Kind::Call(_), &[time, _]) | (Kind::Method(_), &[_, time]) => self.milliseconds(time),
            _ => None,
        }
    }

    fn evaluate(self, id: Id, depth: usize) -> Option<u64> {
        let inner = |it| self.evaluate(it, depth.checked_sub(1)?);
        match (self.kind(id), self.callee(id), self.children(id)) {
            (Kind::Literal(number), ..) => number.parse().ok(),
            (Kind::Path(path), ..) => self.function.constants.get(path.last()),
            (&Kind::Variable(var), ..) if self.assigned_to(var).next().is_none() => {
                inner(self.slot_in(self.variables[var].source?, var))
            }
            (_, "sleep" | "interval" | "interval_at" | "tick", &[.., time]) => inner(time),
            (Kind::Call(_), unit, &[number]) => inner(number)?.checked_mul(milliseconds_in(unit)?),
            _ => None,
        }
    }

    /// The timer that a branch waits for, if each turn of the loop makes it anew and as long.
    pub fn fresh_timer(self, future: Id, round: Id) -> Option<Id> {
        let timer = self.timer_in(future, round, MAX_DEPTH)?;
        let time = self.children(timer).last();
        let reads_clock = |&it: &Id| self.nearby(it).any(|it| self.callee(it) == "now");
        let is_relative = (self.callee(timer) == "sleep_until") == time.is_some_and(reads_clock);
        (is_relative && time.is_none_or(|&it| self.is_constant(it, round))).then_some(timer)
    }

    /// The timer that a branch waits for, if it is made inside the loop.
    pub fn timer_made_in(self, future: Id, round: Id) -> Option<Id> {
        self.timer_in(future, round, MAX_DEPTH)
    }

    fn timer_in(self, future: Id, round: Id, depth: usize) -> Option<Id> {
        let deeper = |it| self.timer_in(it, round, depth.checked_sub(1)?);
        let of_part = |part| match (self.kind(part), self.callee(part), self.children(part)) {
            _ if self.is_sleep(part) => Some(part),
            (Kind::Call(_), "interval", [_]) => {
                Some(part).filter(|&it| self.loop_around(it) == Some(round))
            }
            _ if self.is_resolved(part) => {
                Some(part).filter(|&it| self.callees(it).all(Code::only_sleeps))
            }
            (Kind::Method(_), "tick" | "unwrap", &[inner]) => deeper(inner),
            (Kind::Variable(var), ..) => deeper(self.variables[*var].source?),
            (Kind::Async, ..) if !self.nearby(part).any(|it| *self.kind(it) == Kind::Loop) => {
                let own = self.in_frame(part).into_iter();
                let mut futures = own
                    .filter(|&it| *self.kind(it) == Kind::Await)
                    .map(|it| it - 1);
                deeper(futures.find(|&it| self.callee(it) != "pending")?)
            }
            _ => None,
        };
        let parts = self.parts_of(future).into_iter();
        parts
            .filter(|it| self.subtree(round).contains(it))
            .find_map(of_part)
    }

    fn is_sleep(self, call: Id) -> bool {
        let takes_time = |it: Code| {
            let last = it.variables[..it.function.parameters].last();
            (last.and_then(|it| it.written_type.as_ref()))
                .is_some_and(|it| it.mentions(&|it| is_among(it, "Duration Instant")))
        };
        match (self.kind(call), self.callee(call), self.children(call)) {
            (Kind::Call(_), "sleep" | "delay_for" | "sleep_until", [_])
            | (Kind::Method(_), "sleep", [_, _]) => self.callees(call).all(takes_time),
            (Kind::Call(path), "after" | "new", [_]) => {
                path.segments.iter().any(|it| is_among(it, "Timer Delay"))
            }
            _ => false,
        }
    }

    /// Whether this function's future is a `sleep` that does not depend on the clock.
    fn only_sleeps(self) -> bool {
        let is_timer = |id| self.is_sleep(id) && self.callee(id) != "sleep_until";
        let waits_for_more =
            |id| self.suspends(id) && !is_timer(id - 1) && self.callee(id - 1) != "pending";
        self.nodes.len() <= MAX_HELPER_NODES
            && !has_fragment(&self.function.name, VARYING)
            && !self.speaks_of(self.root(), VARYING)
            && self.ids().any(is_timer)
            && !self.ids().any(|it| {
                waits_for_more(it)
                    || *self.kind(it) == Kind::Loop
                    || self.callee(it) == "now"
                    || (self.is_resolved(it) && !is_timer(it))
            })
    }

    /// Whether a value is the same on every turn of a loop.
    pub fn is_constant(self, value: Id, round: Id) -> bool {
        self.is_constant_within(value, round, 3)
    }

    fn is_constant_within(self, value: Id, round: Id, lets: usize) -> bool {
        let is_assigned = |&mention: &Id| {
            let assigns = |it: Id| {
                matches!(self.kind(it), Kind::Assign(_)) && self.children(it)[1] == mention
            };
            self.subtree(round).contains(&mention) && self.parent(mention).is_some_and(assigns)
        };
        !self.speaks_of(value, VARYING)
            && self.nearby(value).all(|id| match self.kind(id) {
                &Kind::Variable(var) => {
                    let variable = &self.variables[var];
                    let source = variable.source.filter(|_| self.is_declared_in(var, round));
                    !variable.mentions.iter().take(64).any(is_assigned)
                        && source.is_none_or(|it| {
                            lets > 0
                                && !self.nearby(it).any(|it| self.callee(it) == "now")
                                && self.is_constant_within(it, round, lets - 1)
                        })
                }
                _ => {
                    !self.is_resolved(id)
                        || has_fragment(self.callee(id), "interval period timeout")
                }
            })
    }
}
