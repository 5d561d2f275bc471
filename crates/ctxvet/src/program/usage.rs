//! What its callers do to each function's future, worked out from the callers downwards.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::handlers::TAKE_HANDLERS;
use super::{Code, Program, Rival, Site};
use crate::finding::Link;
use crate::flow::{Id, Kind, has_fragment, is_among};

#[derive(Clone, Default)]
pub struct Usage {
    dropper: Option<Dropper>,
    /// The nearest that drops it in ordinary use.
    routine: Option<Dropper>,
    /// Something races it or aborts it, if only to shut down.
    is_stoppable: bool,
    /// It is `main`, or only `main` awaits it, at some depth and outside any loop.
    is_top_level: bool,
    /// It has callers, and each runs it in a spawned task or from `main`.
    is_detached: bool,
    /// A server calls it, or a loop spawns it, at some depth.
    is_per_client: bool,
}

/// What can drop a future while the program goes on.
#[derive(Clone, Copy)]
pub enum Dropper {
    Race(Site),
    Abort(Site),
    /// The handler.
    Server(Site),
    /// The public method of a library.
    User(Site),
}

/// Who is hurt if a count is left raised. The more is at stake, the less evidence of a drop is needed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Stake {
    /// The future borrows it exclusively.
    Own,
    Shared,
    /// It marks work as under way.
    UnderWay,
    /// Other calls wait for it to be undone.
    Awaited,
}

impl Program<'_> {
    pub(super) fn find_top_level(&self) -> Vec<Usage> {
        let mut usage = vec![Usage::default(); self.functions.len()];
        let mut verdicts = vec![None; usage.len()];
        let mut detached = verdicts.clone();
        for number in self.callees_first().into_iter().rev() {
            let code = self.code(number);
            usage[number].is_top_level = verdicts[number].unwrap_or(code.function.name == "main");
            usage[number].is_detached = detached[number].unwrap_or(code.function.name == "main");
            usage[number].is_per_client |= code.is_handler() || code.owns_connection();
            for (&call, callees) in code.resolved.callees.iter().filter(|_| !code.is_test()) {
                let is_per_client = usage[number].is_per_client || code.is_spawned_for_each(call);
                let is_once = usage[number].is_top_level && code.is_run_once(call);
                let is_detached = usage[number].is_detached || code.is_spawned(call, code.root());
                for &it in callees {
                    usage[it].is_per_client |= is_per_client;
                    verdicts[it] = Some(is_once && verdicts[it] != Some(false));
                    detached[it] = Some(is_detached && detached[it] != Some(false));
                }
            }
        }
        usage
    }

    pub(super) fn find_droppers(&self) -> Vec<Usage> {
        let mut usage = self.usage.clone();
        let numbers = (0..usage.len()).into_par_iter();
        let seeds: Vec<_> = numbers
            .flat_map_iter(|it| self.code(it).dropped_here())
            .collect();
        self.spread_routine(&mut usage, &seeds);
        self.spread(&mut usage, seeds.into());
        // The weaker evidence comes second.
        for is_detached in [false, true] {
            let exported = (0..usage.len())
                .map(|it| self.code(it))
                .filter(|it| self.usage[it.number].is_detached == is_detached && it.is_exported());
            let seeds = exported.map(|it| (it.number, Some(Dropper::User(it.site(it.root())))));
            let seeds = seeds.collect();
            self.spread(&mut usage, seeds);
        }
        usage
    }

    fn spread_routine(&self, usage: &mut [Usage], seeds: &[(usize, Option<Dropper>)]) {
        let known = seeds.iter().filter_map(|it| Some((it.0, it.1?)));
        let mut pending = VecDeque::from_iter(known.filter(|it| self.is_routine(it.1)));
        while let Some((number, dropper)) = pending.pop_front() {
            if usage[number].routine.is_none() {
                usage[number].routine = Some(dropper);
                let code = self.code(number);
                pending.extend(code.awaited_in(code.root()).map(|it| (it, dropper)));
            }
        }
    }

    /// An abort, or a `select!` that runs once and has no timer, may be the end of a service.
    fn is_routine(&self, dropper: Dropper) -> bool {
        match dropper {
            Dropper::Server(site) => self.code(site.function).may_use_server(),
            Dropper::Race(Site { function, node }) => {
                let code = self.code(function);
                let is_timer = |&it: &Id| code.as_rival(it) == Some(Rival::Timer);
                *code.kind(node) != Kind::Select
                    || code.loop_around(node).is_some()
                    || code.children(node).iter().any(is_timer)
            }
            Dropper::Abort(_) | Dropper::User(_) => false,
        }
    }

    /// Whatever drops a future drops those that it awaits.
    fn spread(&self, usage: &mut [Usage], mut pending: VecDeque<(usize, Option<Dropper>)>) {
        while let Some((number, dropper)) = pending.pop_front() {
            let known = &mut usage[number];
            if known.dropper.is_none() && (dropper.is_some() || !known.is_stoppable) {
                known.dropper = dropper;
                known.is_stoppable |= !matches!(dropper, Some(Dropper::User(_)));
                let code = self.code(number);
                pending.extend(code.awaited_in(code.root()).map(|it| (it, dropper)));
            }
        }
    }
}

impl Code<'_> {
    pub fn is_stoppable(self) -> bool {
        self.program.usage[self.number].is_stoppable
    }

    /// Whether the program is as good as over once this node's frame has ended.
    pub fn is_top_level(self, id: Id) -> bool {
        self.program.usage[self.number].is_top_level && self.is_run_once(id)
    }

    /// Whether a node runs once for each request or connection, while the program goes on.
    pub fn is_run_for_each_client(self, id: Id) -> bool {
        self.program.usage[self.number].is_per_client || self.is_spawned_for_each(id)
    }

    fn is_spawned_for_each(self, id: Id) -> bool {
        let mut spawns = self.ancestors(id).filter(|&it| self.is_spawn(it));
        spawns.any(|it| self.callee(it) == "on_upgrade" || self.loop_around(it).is_some())
    }

    fn is_run_once(self, id: Id) -> bool {
        !self
            .ancestors(id)
            .any(|it| *self.kind(it) == Kind::Loop || self.is_spawn(it))
    }

    /// What can drop the future that is suspended at `wait`, and leave the count behind. With it
    /// comes what that assumes.
    pub fn dropper_of(
        self,
        wait: Id,
        stake: Stake,
        dropped_parts: &[(Id, Option<Dropper>)],
    ) -> Option<(Link, Option<&'static str>)> {
        let holds =
            |it: &&(Id, _)| self.subtree(it.0).contains(&wait) && !self.is_spawned(wait, it.0);
        let local = dropped_parts.iter().filter(holds).find_map(|it| it.1);
        let is_spawned = self.is_spawned(wait, self.root());
        let usage = Some(&self.program.usage[self.number]).filter(|_| !is_spawned);
        let routine = (local.filter(|&it| self.program.is_routine(it)))
            .or_else(|| usage?.routine.filter(|_| stake > Stake::Own));
        let dropper = routine.or(local).or_else(|| usage?.dropper)?;
        let is_shared = stake >= Stake::Shared;
        let needed = |site: Site| match self.program.usage[site.function].is_detached {
            true => Stake::Awaited,
            false => Stake::UnderWay,
        };
        let (site, text) = match dropper {
            // State that is only lent from further up most likely goes with the future.
            Dropper::Race(site) if is_shared || self.is_at_or_called_from(site) => (
                site,
                format!("{} can drop it", self.code_at(site).race_name(site.node)),
            ),
            Dropper::Race(_) => return None,
            _ if !is_shared => return None,
            // That a method is public is not enough.
            Dropper::User(site) if stake < needed(site) => return None,
            Dropper::User(site) => (
                site,
                format!(
                    "any caller of `{}` can drop it",
                    self.code_at(site).function.name
                ),
            ),
            // Far above the count, an abort most often tears down its owner too.
            Dropper::Abort(site) if !self.is_at_or_called_from(site) => return None,
            Dropper::Abort(site) => (site, "its task can be aborted".into()),
            Dropper::Server(site) if site.node != self.code_at(site).root() => (
                site,
                "the server drops this handler when its client leaves".into(),
            ),
            Dropper::Server(site) => (
                site,
                format!(
                    "the server drops `{}` when its client leaves",
                    self.code_at(site).function.name
                ),
            ),
        };
        let assumption = match dropper {
            _ if !is_shared => Some("its owner is used again after the drop"),
            _ if routine.is_some() => None,
            // One drop is enough to hang every later call.
            Dropper::User(_) if stake == Stake::Awaited => None,
            Dropper::User(_) => Some("some caller drops the future"),
            Dropper::Server(_) => Some("this is a handler that its server drops"),
            _ => Some("the drop is not the end of the whole service"),
        };
        Some((self.link(site, text), assumption))
    }

    fn is_at_or_called_from(self, site: Site) -> bool {
        let mut callees = self.code_at(site).resolved.callees.values().flatten();
        site.function == self.number || callees.any(|&it| it == self.number)
    }

    /// Whether a node runs in a task that `subtree` spawns, there or by way of a variable.
    fn is_spawned(self, id: Id, subtree: Id) -> bool {
        let around = |id| self.ancestors(id).take_while(move |&it| it <= subtree);
        let is_given_to_spawn = |var: usize| {
            let mut mentions = self.variables[var].mentions.iter().take(4);
            mentions.any(|&it| around(it).any(|it| self.is_spawn(it)))
        };
        let mut is_future = !self.suspends(id);
        around(id).any(|it| match self.kind(it) {
            Kind::Bind => {
                std::mem::take(&mut is_future) && self.bound_at(it).any(is_given_to_spawn)
            }
            kind => {
                is_future = *kind == Kind::Async || (is_future && !self.suspends(it));
                self.is_spawn(it)
            }
        })
    }

    /// The functions that run as part of a subtree, and not in a task of their own.
    fn awaited_in(self, subtree: Id) -> impl Iterator<Item = usize> {
        let calls = self.resolved.callees.range(self.subtree(subtree));
        calls
            .filter(move |it| !self.is_spawned(*it.0, subtree))
            .flat_map(|it| it.1.iter().copied())
    }

    /// The futures that this function may drop. One that only a shutdown drops has no dropper.
    pub fn dropped_parts(self) -> Vec<(Id, Option<Dropper>)> {
        let mut parts = Vec::new();
        for race in self.races() {
            let goes_on = race
                .rivals
                .iter()
                .any(|it| it.0 != Rival::Stop || self.comes_back(&it.1, race.at))
                && !self.is_top_level(race.at);
            let dropper = goes_on.then_some(Dropper::Race(self.site(race.at)));
            // One that is kept in a variable goes on when another branch of a `select!` wins.
            let is_kept = *self.kind(race.at) == Kind::Select
                && self.holder(race.future).is_some_and(|it| it.1);
            parts.extend(
                self.parts_of(race.future)
                    .into_iter()
                    .map(|it| (it, dropper.filter(|_| !is_kept))),
            );
        }
        for call in self
            .ids()
            .filter(|&it| is_among(self.callee(it), TAKE_HANDLERS))
        {
            let handler = self
                .children(call)
                .last()
                .filter(|&&it| *self.kind(it) == Kind::Closure);
            parts.extend(handler.map(|&it| (it, Some(Dropper::Server(self.site(call))))));
        }
        if let Some(abort) = self.ids().find(|&it| self.callee(it).starts_with("abort")) {
            let dropper = (!self.is_top_level(abort)).then_some(Dropper::Abort(self.site(abort)));
            let spawns = self
                .ids()
                .filter(|&it| self.is_spawn(it) && self.is_kept(it));
            parts.extend(spawns.filter_map(|it| Some((*self.children(it).last()?, dropper))));
        }
        parts
    }

    /// Whether the value of a call is used.
    pub fn is_kept(self, call: Id) -> bool {
        self.receiver_of(call)
            .is_none_or(|(it, _)| match self.kind(it) {
                Kind::Block => false,
                Kind::Bind => !self.bound_at(it).is_empty(),
                _ => true,
            })
    }

    fn dropped_here(self) -> Vec<(usize, Option<Dropper>)> {
        if self.is_test() || self.is_test_support() {
            return Vec::new();
        }
        let inside = |(part, dropper)| self.awaited_in(part).map(move |it| (it, dropper));
        let mut dropped: Vec<_> = self.dropped_parts().into_iter().flat_map(inside).collect();
        if self.is_handler() {
            dropped.push((self.number, Some(Dropper::Server(self.site(self.root())))));
        }
        dropped
    }

    pub fn is_in_library(self) -> bool {
        self.program.index.is_in_library(self.function.home)
    }

    pub fn is_main_loop(self) -> bool {
        has_fragment(&self.function.name, "run start loop worker listen")
    }

    fn is_exported(self) -> bool {
        let function = self.function;
        function.is_public && function.shares_self && function.gives_future() && !self.is_test()
            // A main loop is spawned, and nobody puts a timeout around it.
            && !self.is_main_loop()
            && self.is_in_library()
            && !self.is_test_support()
    }
}
