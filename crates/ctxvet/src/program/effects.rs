//! What a future does to the streams, channels and processes that outlive it.

use super::places::Place;
use super::{Code, Site};
use crate::flow::{Id, Kind, Safety, Var, has_fragment, is_among};

/// Both keep a summary small, however deep the calls go.
const MAX_EFFECTS: usize = 16;
const MAX_CHAIN: usize = 8;
/// How many `let`s are followed back from a variable to the future that it holds.
const MAX_VARIABLES: usize = 3;
const MAX_VALUES: usize = 6;

/// Methods and functions that wrap the futures given to them.
const ADAPTERS: &str = "fuse boxed boxed_local instrument in_current_span map map_err map_ok then \
    and_then err_into inspect inspect_err into_future as_mut catch_unwind compat with_cause pin \
    join join3 join4 try_join try_join3 select try_select race or run run_owned or_cancel \
    run_until_cancelled run_until_cancelled_owned with_cancellation_token abortable unconstrained \
    Some Left Right left_future right_future from into maybe_done";

#[derive(Clone, Copy, PartialEq)]
pub enum What {
    // These lose nothing by themselves.
    Reads,
    Takes,
    Writes,
    Sends,
    /// It uses up a tick, or the news that a watched value has changed.
    Wakes,
    // These lose something if the future is dropped.
    HalfRead,
    HalfWrite,
    /// It holds an item that it has taken.
    Holds,
    /// It has used up a tick or a change, and is doing the work for it.
    Owes,
    /// Its docs or the metadata say that it is not cancel-safe.
    Declared,
    // These run on if the future is dropped.
    Process,
    Task,
}

#[derive(Clone)]
pub struct Effect {
    pub what: What,
    pub place: Option<Place>,
    /// The calls on the way to the await. A long one lacks its middle.
    pub chain: Vec<Site>,
}

impl What {
    pub fn loses_data(self) -> bool {
        matches!(
            self,
            What::HalfRead | What::HalfWrite | What::Holds | What::Owes | What::Declared
        )
    }

    fn is_harmless(self) -> bool {
        !self.loses_data() && !matches!(self, What::Process | What::Task)
    }

    pub fn is_output(self) -> bool {
        matches!(self, What::Writes | What::Sends | What::HalfWrite)
    }
}

impl Effect {
    pub fn is_like(&self, other: &Effect) -> bool {
        (self.what, &self.place) == (other.what, &other.place)
    }
}

/// Keeps one of each, and losses before the rest.
fn distinct(mut effects: Vec<Effect>) -> Vec<Effect> {
    effects.sort_by_key(|it| (it.what.is_harmless(), it.chain.len()));
    let mut kept: Vec<Effect> = Vec::new();
    for effect in effects {
        if kept.len() < MAX_EFFECTS && !kept.iter().any(|it| it.is_like(&effect)) {
            kept.push(effect);
        }
    }
    kept
}

impl Code<'_> {
    /// The futures that a node waits for.
    pub fn awaited_at(&self, id: Id) -> &[Id] {
        if self.suspends(id) {
            self.children(id)
        } else {
            &[]
        }
    }

    /// The calls, async blocks and opaque values that a future is made of.
    pub fn parts_of(self, future: Id) -> Vec<Id> {
        self.parts_within(future, MAX_VARIABLES)
    }

    fn parts_within(self, future: Id, variables: usize) -> Vec<Id> {
        let all = |parts: &[Id]| {
            parts
                .iter()
                .flat_map(|&it| self.parts_within(it, variables))
                .collect()
        };
        match (self.kind(future), self.children(future)) {
            (&Kind::Variable(var), _) => match &self.values_of(var, future)[..] {
                values @ [_, ..] if variables > 0 => (values.iter())
                    .flat_map(|&it| self.parts_within(it, variables - 1))
                    .flat_map(|it| match self.slot_in(it, var) {
                        part if part == it => vec![it],
                        part => self.parts_within(part, variables - 1),
                    })
                    .collect(),
                _ => vec![future],
            },
            (Kind::Try, &[made]) if self.callees(made).any(Code::makes_future) => vec![made],
            (Kind::Borrow | Kind::Block | Kind::Arm(_) | Kind::Closure, [.., last]) => {
                all(&[*last])
            }
            (Kind::Choice, [_, arms @ ..]) => all(arms),
            // A function of the program's own may do more than await what it is given.
            (_, parts) if self.is_adapter(future) && self.is_resolved(future) => {
                [all(parts), vec![future]].concat()
            }
            (_, parts) if self.is_adapter(future) => all(parts),
            _ => vec![future],
        }
    }

    /// What a variable may hold at a mention of it.
    fn values_of(self, var: Var, mention: Id) -> Vec<Id> {
        let variable = &self.variables[var];
        // One that is kept from turn to turn holds what it was given on another turn.
        let is_fresh = |&value: &Id| {
            value < mention
                && (variable.declared)
                    .is_some_and(|it| self.loop_around(it) == self.loop_around(mention))
        };
        let values = variable
            .source
            .into_iter()
            .chain(self.assigned_to(var).filter(is_fresh));
        // One from outside an async block may be that block itself, many times over.
        let own = values.filter(|&it| self.frame(it) == self.frame(mention));
        own.take(MAX_VALUES).collect()
    }

    fn is_adapter(self, call: Id) -> bool {
        let name = self.callee(call);
        match self.callees(call).next() {
            Some(callee) => callee.awaits_parameter(),
            None => is_among(name, ADAPTERS) || has_fragment(name, "timeout deadline"),
        }
    }

    pub fn effects_of(self, future: Id) -> Vec<Effect> {
        let mut effects = Vec::new();
        for part in self.parts_of(future) {
            match self.kind(part) {
                Kind::Async => effects.extend(self.frame_effects(part)),
                Kind::Call(_) | Kind::Method(_) => effects.extend(self.call_effects(part)),
                _ => {}
            }
        }
        distinct(effects)
    }

    /// The effects of an async block or function on what it does not own.
    pub(super) fn frame_effects(self, frame: Id) -> Vec<Effect> {
        let mut effects = Vec::new();
        let own = self.in_frame(frame);
        effects.extend(self.awaited_task(&own));
        effects.extend(self.unguarded_child(&own));
        for id in own {
            effects.extend(self.pop_effect(id, frame));
            for &future in self.awaited_at(id) {
                let mut found = self.effects_of(future);
                found.retain(|it| it.place.as_ref().is_none_or(|it| self.outlives(it, frame)));
                // A read that loses by itself makes the plainer finding.
                let is_lost = |read: &&Effect| {
                    found
                        .iter()
                        .any(|it| it.what == What::HalfRead && it.place == read.place)
                };
                effects.extend(
                    found
                        .iter()
                        .filter(|it| !is_lost(it))
                        .find_map(|it| self.held_after(id, future, it, frame)),
                );
                effects.extend(found);
            }
        }
        distinct(effects)
    }

    fn call_effects(self, call: Id) -> Vec<Effect> {
        let chain = vec![self.site(call)];
        let mut effects: Vec<_> = (self.callees(call).flat_map(|it| &it.summary().effects))
            .filter_map(|it| self.seen_from(call, it))
            .collect();
        if !self.surely_runs(call, |it| {
            it.own_effects().iter().any(|it| !it.what.is_harmless())
        }) {
            // A loop that reads through a trait is written for every transport.
            effects.retain(|it| it.what.is_harmless() || it.what == What::HalfRead);
        }
        if !self.is_resolved(call)
            && let Some((what, place)) = self.primitive(call)
        {
            effects.push(Effect {
                what,
                place,
                chain: chain.clone(),
            });
        }
        match self.declared_safety(call) {
            Some(Safety::Safe) => effects.retain(|it| it.what.is_harmless()),
            Some(Safety::Unsafe) if !effects.iter().any(|it| it.what.loses_data()) => {
                let place = self.children(call).first().and_then(|&it| self.place(it));
                effects.push(Effect {
                    what: What::Declared,
                    place,
                    chain,
                });
            }
            _ => {}
        }
        effects
    }

    /// A callee's effect on its parameter, as an effect on the argument.
    pub(super) fn seen_from(self, call: Id, effect: &Effect) -> Option<Effect> {
        let place = match &effect.place {
            Some(inner) if effect.what == What::Process => {
                self.owner_of_process(*self.children(call).get(inner.root)?)?
            }
            Some(inner) => Some(
                self.place(*self.children(call).get(inner.root)?)?
                    .joined(&inner.fields),
            ),
            None => None,
        };
        let rest = &effect.chain[effect.chain.len().saturating_sub(MAX_CHAIN - 1)..];
        let chain = [&[self.site(call)], rest].concat();
        Some(Effect {
            place,
            chain,
            ..*effect
        })
    }

    /// The caller's metadata, then the callee's, then the callee's docs.
    pub fn declared_safety(self, call: Id) -> Option<Safety> {
        let settings = self.program.index.settings(self.function.home);
        let of_callee = |callee: Code| {
            let (owners, name) = (callee.function.owner_names(), &callee.function.name);
            let own = callee.program.index.settings(callee.function.home);
            (settings.safety(&owners, name).or(own.safety(&owners, name)))
                .or(callee.function.documented)
        };
        let as_written = || match self.kind(call) {
            _ if settings.0.is_empty() => None,
            Kind::Call(path) => settings.safety(
                &Vec::from_iter(path.segments.iter().map(String::as_str)),
                path.last(),
            ),
            _ => settings.safety(
                &[self.type_of(self.children(call)[0]).foreign_name()],
                self.callee(call),
            ),
        };
        as_written().or_else(|| self.callees(call).find_map(of_callee))
    }
}
