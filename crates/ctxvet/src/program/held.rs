//! Finds an await at which something that was read or taken exists only in the future's variables.

use std::collections::{BTreeMap, BTreeSet};

use super::primitives::POPS;
use super::{Code, Effect, What};
use crate::flow::{Change, Id, Kind, MAX_STEPS, Var, has_fragment, is_among};

/// These put their argument into their receiver.
const STORES: &str = "push push_back push_front push_str insert extend extend_from_slice append \
    put put_slice put_u8 copy_from_slice replace get_or_insert feed add";

/// Where taken data goes.
#[derive(Default)]
struct Trail {
    /// Each variable that holds some, and whether it gathers that of several rounds.
    holders: BTreeMap<Var, bool>,
    /// The nodes whose value is part of it.
    carriers: BTreeSet<Id>,
    /// The nodes that put it where it outlives the future.
    stores: BTreeSet<Id>,
}

impl Code<'_> {
    /// The loss, if `effect` of `future`, which is awaited at `wait`, takes what is then held.
    pub(super) fn held_after(
        self,
        wait: Id,
        future: Id,
        effect: &Effect,
        frame: Id,
    ) -> Option<Effect> {
        let (mut trail, call) = (Trail::default(), effect.chain.first()?.node);
        let gives_no_item = |it: Code| {
            let returns = &it.function.returns;
            returns.is_unit() || returns.mentions(&|name| is_among(name, "usize bool"))
        };
        match (effect.what, self.children(call), effect.chain.len()) {
            (What::Reads, &[_, .., buffer], 1) => {
                let slice = self
                    .subtree(buffer)
                    .rfind(|&it| *self.kind(it) == Kind::Index);
                let whole = slice.map_or(buffer, |it| self.children(it)[0]);
                // A plain `read` overwrites its buffer, unless it goes on at an offset.
                let has_offset =
                    slice.is_some_and(|it| (whole + 1..it).any(|it| self.variable(it).is_some()));
                let buffer = self.place(whole).filter(|it| !self.outlives(it, frame))?;
                self.hold(
                    &mut trail,
                    buffer.root,
                    has_offset || self.callee(call) != "read",
                );
            }
            (What::Wakes, _, 1) => return self.work_after(wait, future, effect),
            _ if self.callees(call).any(gives_no_item) => return None,
            (What::Reads | What::Takes, ..) => _ = trail.carriers.insert(future),
            _ => return None,
        }
        let starts = match self.kind(wait) {
            Kind::Select => vec![self.entry(self.arm_of(future)?)],
            _ => self.after(wait),
        };
        let second = self.await_while_held(wait, &starts, trail, frame)?;
        let last = *effect.chain.last()?;
        let what =
            if effect.what == What::Reads && self.code_at(last).callee(last.node) != "recv_many" {
                What::HalfRead
            } else {
                What::Holds
            };
        let chain = [&effect.chain[..1], &[self.site(second)]].concat();
        Some(Effect {
            what,
            place: effect.place.clone(),
            chain,
        })
    }

    /// The loss, if a tick or a change is followed by awaited work in the same turn.
    fn work_after(self, wait: Id, future: Id, effect: &Effect) -> Option<Effect> {
        let start = match self.kind(wait) {
            Kind::Select => vec![self.entry(self.arm_of(future)?)],
            _ => self.after(wait),
        };
        // What comes after the loop is not the work for one wake-up.
        let end = self.loop_around(wait).unwrap_or(self.frame(wait));
        let works = |&it: &Id| {
            *self.kind(it) == Kind::Await
                && (self.is_resolved(it - 1) || self.callee(it - 1) == "send")
                && !has_fragment(self.callee(it - 1), "wait sleep lock read get")
        };
        let reached = self.reach(&start, |it| it <= wait || it >= end);
        let second = self.longest_pause(reached.into_iter().filter(works))?;
        Some(Effect {
            what: What::Owes,
            place: effect.place.clone(),
            chain: vec![effect.chain[0], self.site(second)],
        })
    }

    /// What comes of it, if `call` takes from a queue without waiting.
    pub(super) fn pop_effect(self, call: Id, frame: Id) -> Option<Effect> {
        let (Kind::Method(name), &[queue]) = (self.kind(call), self.children(call)) else {
            return None;
        };
        let place = (is_among(name, POPS) || name.starts_with("pop_"))
            .then(|| self.place(queue))?
            .filter(|it| self.outlives(it, frame))?;
        // One that gives a future has taken nothing yet.
        let is_awaited =
            |wait: Id| (self.awaited_at(wait).iter()).any(|&it| self.parts_of(it).contains(&call));
        if self.callees(call).any(|it| it.function.gives_future())
            || self.ancestors(call).any(is_awaited)
        {
            return None;
        }
        let trail = Trail {
            carriers: [call].into(),
            ..Trail::default()
        };
        let (what, chain) = match self.await_while_held(call, &self.after(call), trail, frame) {
            Some(second) => (What::Holds, vec![self.site(call), self.site(second)]),
            // It hands the item to its caller, as `recv` does.
            None if has_fragment(&self.function.name, "next recv receive pop dequeue") => {
                (What::Takes, vec![self.site(call)])
            }
            None => return None,
        };
        Some(Effect {
            what,
            place: Some(place),
            chain,
        })
    }

    fn hold(self, trail: &mut Trail, var: Var, gathers: bool) {
        *trail.holders.entry(var).or_default() |= gathers;
        trail
            .carriers
            .extend(self.variables[var].mentions.iter().take(MAX_STEPS));
    }

    fn follow(self, trail: &mut Trail, take: Id, frame: Id) {
        for id in (take..frame).take(MAX_STEPS) {
            let carries =
                |trail: &Trail, it: Id| trail.carriers.range(self.subtree(it)).next().is_some();
            let (target, values) = match (self.kind(id), self.children(id)) {
                // An error is no item.
                (Kind::Bind, _)
                    if self.parent(id).is_some_and(
                        |it| matches!(self.kind(it), Kind::Arm(it) if it == "Err"),
                    ) =>
                {
                    continue;
                }
                (Kind::Bind, _) => {
                    for var in self.bound_at(id) {
                        if self.variables[var]
                            .source
                            .is_some_and(|it| carries(trail, it))
                        {
                            self.hold(trail, var, false);
                        }
                    }
                    continue;
                }
                (Kind::Assign(_), [value, target]) => (*target, std::slice::from_ref(value)),
                (Kind::Method(name), [target, values @ ..]) if is_among(name, STORES) => {
                    (*target, values)
                }
                _ => continue,
            };
            match self
                .place(target)
                .filter(|_| values.iter().any(|&it| carries(trail, it)))
            {
                Some(place) if self.outlives(&place, frame) => _ = trail.stores.insert(id),
                Some(place) => {
                    let replaces = *self.kind(id) == Kind::Assign(Change::Set)
                        && self.subtree(id).any(|it| self.suspends(it));
                    self.hold(trail, place.root, !replaces);
                }
                None => {}
            }
        }
    }

    fn await_while_held(self, take: Id, starts: &[Id], mut trail: Trail, frame: Id) -> Option<Id> {
        self.follow(&mut trail, take, frame);
        let is_stored = |id| trail.stores.contains(&id);
        let reached = self.reach(starts, |id| is_stored(id) || id == take);
        let comes_round =
            self.suspends(take) && reached.iter().any(|&it| self.after(it).contains(&take));
        let later = reached
            .iter()
            .copied()
            .filter(|&it| it > take && self.suspends(it))
            // To answer a ping is to hold nothing that anyone waits for.
            .filter(|&it| *self.kind(it) == Kind::Select || !self.speaks_of(it, "pong"));
        let waits = later.chain(comes_round.then_some(take)).take(8);
        self.longest_pause(waits.filter(|&wait| {
            let is_needed = |(&var, &gathers): (&Var, &bool)| {
                let variable = &self.variables[var];
                let overwritten = Vec::from_iter(self.assigned_to(var).map(|value| value + 1));
                let renews =
                    |id| Some(id) == variable.declared || (!gathers && overwritten.contains(&id));
                let is_used = || {
                    let afterwards = self.reach(&self.after(wait), renews);
                    let is_part = |it: &Id| wait != take && self.subtree(wait).contains(it);
                    variable
                        .mentions
                        .iter()
                        .any(|it| is_part(it) || afterwards.contains(it))
                };
                (gathers || wait != take) && variable.declared < Some(self.entry(wait)) && is_used()
            };
            let is_given = wait != take && self.subtree(wait).contains(&take);
            is_given || trail.holders.iter().take(8).any(is_needed)
        }))
    }
}
