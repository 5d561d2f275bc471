//! Whether a call waits for a child process, and whose that is.

use super::places::Place;
use super::{Code, Effect, Race, Rival, What};
use crate::flow::{Aftermath, Id, Kind, MAX_STEPS, has_fragment, is_among};

const WAITS: &str = "output status wait wait_with_output";
/// How many `let`s, blocks and arms are followed back from a child to its command.
const MAX_FORKS: usize = 8;

impl Code<'_> {
    /// The effect of a wait for a process that nothing here kills. It has a place only if the
    /// command or the child is a parameter.
    pub(super) fn process_wait(self, call: Id) -> Option<(What, Option<Place>)> {
        match (self.kind(call), self.children(call)) {
            (Kind::Method(name), &[process]) if is_among(name, WAITS) => {
                Some((What::Process, self.owner_of_process(process)?))
            }
            _ => None,
        }
    }

    pub(super) fn owner_of_process(self, process: Id) -> Option<Option<Place>> {
        let origin = self
            .origin_of_process(process, MAX_FORKS)
            .filter(|_| !self.kills(process))?;
        Some(self.variable(origin).and_then(|_| self.place(origin)))
    }

    /// The effect of a frame, given as its nodes, that kills its child only after an await.
    pub(super) fn unguarded_child(self, frame: &[Id]) -> Option<Effect> {
        let child_of = |&kill: &Id| {
            is_among(self.callee(kill), "kill start_kill").then_some(())?;
            let child = self.variable(*self.children(kill).first()?)?;
            let made = self.variables[child].source?;
            let spawn = self.nearby(made).find(|&it| self.callee(it) == "spawn")?;
            self.origin_of_process(spawn, MAX_FORKS)?;
            let mut between = (made..kill).take(MAX_STEPS);
            between.any(|it| self.suspends(it)).then_some(spawn)
        };
        let spawn = frame.iter().find_map(child_of)?;
        let is_guarded = self.speaks_of(self.root(), "kill_on_drop guard") || self.callee_kills();
        (!is_guarded).then(|| Effect {
            what: What::Process,
            place: None,
            chain: vec![self.site(spawn)],
        })
    }

    /// Whether the effect is that of a child whose kill is part of the dropped future.
    pub fn is_killed_late(self, effect: &Effect) -> bool {
        (effect.chain.last()).is_some_and(|&it| self.code_at(it).callee(it.node) == "spawn")
    }

    /// Whether this function may kill the child after it has dropped the future.
    pub fn may_kill(self, race: Id, effect: &Effect) -> bool {
        self.kills_itself(race) || (self.callee_kills() && !self.is_killed_late(effect))
    }

    /// A wait inside the task that `future` spawns, which a race does not even drop.
    pub fn spawned_process_wait(self, future: Id) -> Option<Effect> {
        let spawn = self
            .parts_of(future)
            .into_iter()
            .find(|&it| self.callee(it) == "spawn_blocking")?;
        self.nearby(spawn).find_map(|call| {
            let (what, place) = self.process_wait(call)?;
            Some(Effect {
                what,
                place,
                chain: vec![self.site(call)],
            })
        })
    }

    /// A read of a child's output under a timeout whose expiry returns at once, and drops the child.
    pub fn abandoned_pipe_read(self, race: &Race) -> Option<Effect> {
        let [(Rival::Timer, Aftermath { fails: true, .. })] = race.rivals[..] else {
            return None;
        };
        let read =
            Some(race.future).filter(|&it| has_fragment(self.callee(it), "read next_line"))?;
        let mut pipe = *self.children(read).first()?;
        for _ in 0..2 * MAX_FORKS {
            pipe = match (self.kind(pipe), self.children(pipe)) {
                (Kind::Field(name), &[child]) if is_among(name, "stdout stderr") => {
                    let is_only_lent = |&mention: &Id| {
                        self.parent(mention).is_some_and(|it| {
                            matches!(self.kind(it), Kind::Field(_) | Kind::Method(_))
                                && self.children(it)[0] == mention
                        })
                    };
                    let stays = self.variables[self.variable(child)?]
                        .mentions
                        .iter()
                        .take(16)
                        .all(is_only_lent);
                    let place = self.owner_of_process(child).filter(|_| stays)?;
                    let (what, chain) = (What::Process, vec![self.site(read)]);
                    return Some(Effect { what, place, chain });
                }
                (Kind::Variable(var), _) => self.variables[*var].source?,
                (_, parts) => *parts.first()?,
            };
        }
        None
    }

    /// The name of the program that a call waits for, if it is written out here or in a helper.
    pub fn program_name(self, wait: Id) -> Option<String> {
        let command = self.origin_of_process(*self.children(wait).first()?, MAX_FORKS)?;
        let named = |code: Code, call: Id| match code.kind(*code.children(call).first()?) {
            Kind::Literal(name) => name.rsplit('/').next().map(str::to_owned),
            _ => None,
        };
        let in_helper = |helper: Code| {
            let makes = |&it: &Id| {
                helper.callee(it) == "new" && helper.origin_of_process(it, 0) == Some(it)
            };
            named(helper, helper.nearby(helper.root()).find(makes)?)
        };
        (self.callees(command).find_map(in_helper)).or_else(|| named(self, command))
    }

    /// Whether a node names a way to kill, as `killpg`, `KillOnDrop` and the program `kill` do.
    pub(super) fn is_kill(self, id: Id) -> bool {
        let names_kill = |name: &String| {
            has_fragment(name, "kill terminate") && !has_fragment(name, "skill killed terminated")
        };
        match self.kind(id) {
            Kind::Call(_) | Kind::Method(_) | Kind::Path(_) | Kind::Struct(_) => {
                self.words(id).iter().any(names_kill)
            }
            Kind::Literal(program) => is_among(program, "kill pkill killall taskkill"),
            _ => false,
        }
    }

    /// Whether this kills a child that its function would else have returned.
    pub(super) fn ends_failed_start(self, kill: Id) -> bool {
        is_among(self.callee(kill), "kill start_kill")
            && self.nominal(&self.function.returns).foreign_name() == "Child"
            && self.frame(kill) == self.root()
    }

    /// Whether a helper's helper, or the `Drop` of something made here, can kill a process.
    pub fn kills_further_down(self) -> bool {
        let drops = |id| {
            self.destructor_made_at(id)
                .is_some_and(|it| it.summary().kills || it.callee_kills())
        };
        let is_helper = |it: &Code| !it.function.gives_future();
        self.nearby(self.root())
            .any(|id| drops(id) || self.callees(id).filter(is_helper).any(Code::callee_kills))
    }

    /// Whether this function can kill a process once it has got to `wait`.
    fn kills_itself(self, wait: Id) -> bool {
        let is_past = |kill: Id| {
            is_among(self.callee(kill), "kill start_kill")
                && kill < self.entry(wait)
                && self.loop_around(kill).is_none()
                && self.subtree(self.frame(kill)).contains(&wait)
        };
        self.summary().kills
            && self
                .nearby(self.root())
                .chain(wait..self.root())
                .take(2 * MAX_STEPS)
                .any(|it| self.is_kill(it) && !is_past(it))
    }

    fn callee_kills(self) -> bool {
        let mut callees = self
            .resolved
            .callees
            .keys()
            .flat_map(|&it| self.callees(it));
        callees.any(|it| it.summary().kills)
    }

    fn kills(self, wait: Id) -> bool {
        self.kills_itself(wait) || self.callee_kills()
    }

    /// Whether a caller, which brings the command or the child, may see to its end.
    pub fn caller_kills(self) -> bool {
        self.call_sites().any(|it| self.code_at(it).kills(it.node))
    }

    /// The call that makes the command, or the parameter that brings it.
    fn origin_of_process(self, id: Id, forks: usize) -> Option<Id> {
        let further = |&it: &Id| self.origin_of_process(it, forks.checked_sub(1)?);
        let is_typed = || is_among(self.type_of(id).foreign_name(), "Command Child");
        match (self.kind(id), self.children(id)) {
            // A helper that is given a command starts that one.
            (_, arguments) if self.is_resolved(id) => {
                is_typed().then(|| arguments.iter().take(2).find_map(further).unwrap_or(id))
            }
            (Kind::Call(path), _) => path
                .segments
                .iter()
                .any(|it| it.ends_with("Command"))
                .then_some(id),
            (Kind::Variable(var), _) => match &self.variables[*var].source {
                Some(source) => further(source),
                None => is_typed().then_some(id),
            },
            (Kind::Method(_) | Kind::Try | Kind::Borrow | Kind::Await, &[inner, ..]) => {
                self.origin_of_process(inner, forks)
            }
            (Kind::Block | Kind::Arm(_), &[.., inner]) => self.origin_of_process(inner, forks),
            (Kind::Loop, _) => {
                let is_result = |&it: &Id| self.receiver_of(it) == self.receiver_of(id);
                let breaks = self
                    .nearby(id)
                    .filter(|&it| matches!(self.kind(it), Kind::Break(_)));
                let mut values = breaks.filter_map(|it| self.children(it).first().copied());
                further(&values.find(is_result)?)
            }
            (Kind::Choice, [_, arms @ ..]) => arms.iter().take(2).find_map(further),
            _ => None,
        }
    }
}
