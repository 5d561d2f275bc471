//! What a caller needs to know about each function, worked out from the callees upwards.

use rayon::prelude::*;

use super::abandoned::Abandoned;
use super::{Adjustment, Code, Effect, Lock, Pause, Program, Race, Rival, What};
use crate::flow::{Id, Kind, Var};

/// Without a cycle of calls, one sweep is enough. Each further one goes once more round a cycle.
const MAX_SWEEPS: usize = 4;
/// A longer function is no helper of a count: what it adjusts is its own business.
const MAX_HELPER_NODES: usize = 120;

#[derive(Default)]
pub struct Summary {
    pub effects: Vec<Effect>,
    pub abandoned: Vec<Abandoned>,
    pub adjustments: Vec<Adjustment>,
    /// The parameters that are futures, and that it races against something.
    pub raced: Vec<(Var, Rival)>,
    pub locks: Vec<Lock>,
    pub pause: Pause,
    awaits_parameter: bool,
    /// It names a way to kill a process.
    pub kills: bool,
}

impl Summary {
    fn size(&self) -> [usize; 6] {
        [
            self.effects.len(),
            self.abandoned.len(),
            self.adjustments.len(),
            self.raced.len(),
            self.locks.len(),
            self.pause as usize,
        ]
    }
}

impl Program<'_> {
    pub(super) fn summarise(&mut self) {
        let blank = |number| {
            let code = self.code(number);
            let is_given = |&it: &Id| code.wrappers(it).any(|it| code.parameter_in(it).is_some());
            Summary {
                awaits_parameter: code.function.takes_future()
                    && code
                        .ids()
                        .any(|it| code.awaited_at(it).iter().any(is_given)),
                kills: code
                    .ids()
                    .any(|it| code.is_kill(it) && !code.ends_failed_start(it)),
                ..Summary::default()
            }
        };
        self.summaries = (0..self.functions.len())
            .into_par_iter()
            .map(blank)
            .collect();
        let order = self.callees_first();
        // When each was last worked out, and when it last changed.
        let (mut worked_out, mut changed) = (vec![0; order.len()], vec![0; order.len()]);
        for (&number, now) in order.iter().cycle().take(order.len() * MAX_SWEEPS).zip(1..) {
            let mut callees = self.resolved[number].callees.values().flatten();
            if worked_out[number] == 0 || callees.any(|&it| changed[it] >= worked_out[number]) {
                let summary = self.code(number).summarise();
                worked_out[number] = now;
                if summary.size() != self.summaries[number].size() {
                    changed[number] = now;
                }
                self.summaries[number] = summary;
            }
        }
    }

    /// A depth-first order, with a stack of its own since calls can go very deep.
    pub(super) fn callees_first(&self) -> Vec<usize> {
        let mut is_seen = vec![false; self.functions.len()];
        let mut pending = Vec::from_iter((0..is_seen.len()).rev().map(|it| (it, false)));
        let mut order = Vec::new();
        while let Some((number, is_finished)) = pending.pop() {
            if is_finished {
                order.push(number);
            } else if !std::mem::replace(&mut is_seen[number], true) {
                pending.push((number, true));
                pending.extend(
                    self.resolved[number]
                        .callees
                        .values()
                        .flatten()
                        .map(|&it| (it, false)),
                );
            }
        }
        order
    }
}

impl<'a> Code<'a> {
    pub(super) fn summary(self) -> &'a Summary {
        &self.program.summaries[self.number]
    }

    /// What its future does, whatever its docs say.
    pub fn own_effects(self) -> &'a [Effect] {
        &self.summary().effects
    }

    pub(super) fn awaits_parameter(self) -> bool {
        self.summary().awaits_parameter || !self.summary().raced.is_empty()
    }

    /// Whether a frame is the function's body, or the async block that it returns.
    pub fn is_whole_body(self, frame: Id) -> bool {
        frame == self.root()
            || (!self.function.is_async && self.parts_of(self.root()).contains(&frame))
    }

    pub fn parameter_in(self, future: Id) -> Option<Var> {
        self.holder(future)
            .map(|it| it.0)
            .filter(|&it| it < self.function.parameters)
    }

    fn summarise(self) -> Summary {
        let Summary {
            awaits_parameter,
            kills,
            ..
        } = *self.summary();
        let mut summary = Summary {
            awaits_parameter,
            kills,
            ..Summary::default()
        };
        if self.is_test() {
            return summary;
        }
        if self.nodes.len() <= MAX_HELPER_NODES {
            summary.adjustments = self.net_adjustments();
        }
        if self.function.gives_future() {
            summary.pause = self.own_pause();
        }
        if self.makes_future() {
            let blocks = self
                .ids()
                .filter(|&it| *self.kind(it) == Kind::Async && self.frame(it) == self.root());
            let kept = blocks.filter(|&it| !self.ancestors(it).any(|it| self.is_spawn(it)));
            let mut effects = kept.flat_map(|it| self.frame_effects(it));
            summary
                .effects
                .extend(effects.find(|it| it.what == What::Task));
        } else if self.function.gives_future() {
            summary.effects = match self.function.is_async {
                true => self.frame_effects(self.root()),
                false => self.effects_of(self.root()),
            };
            (summary.effects).retain(|it| {
                it.place
                    .as_ref()
                    .is_none_or(|it| it.root < self.function.parameters)
            });
            let races = self.races();
            summary.abandoned = self.abandoned(&races);
            summary.locks = self.locks_in(self.root());
            let is_resumed = |it: &Race| {
                self.holder(it.future).is_some_and(|it| it.1)
                    && it
                        .rivals
                        .iter()
                        .all(|rival| self.comes_back(&rival.1, it.at))
            };
            for race in races
                .iter()
                .filter(|it| self.function.takes_future() && !is_resumed(it))
            {
                summary.raced.extend(
                    self.parameter_in(race.future)
                        .map(|it| (it, race.rivals[0].0)),
                );
            }
        }
        summary
    }
}
