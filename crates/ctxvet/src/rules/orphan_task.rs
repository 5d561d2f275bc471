//! `orphan-task`.

use crate::finding::Finding;
use crate::flow::{Id, Kind, MAX_STEPS, has_fragment, has_word, is_among};
use crate::program::{Code, Race, Rival, Site, What};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "orphan-task",
    reports: "a `JoinHandle` that a timeout or a `select!` drops, with no abort",
    page: "safety/tasks",
    is_default: false,
    explanation: "
Dropping a `JoinHandle` detaches its task. So a timeout around one stops the waiting and not the
work, which goes on holding its connections and making its changes.",
    bug: "
async fn index(batch: Batch) -> Result<()> {
    let task = tokio::spawn(process(batch));
    timeout(LIMIT, task).await??
}",
    repair: "
async fn index(batch: Batch) -> Result<()> {
    let task = AbortOnDropHandle::new(tokio::spawn(process(batch)));
    timeout(LIMIT, task).await??
}",
};

/// Further down, a task is most often spawned to keep its work safe from such a limit.
const MAX_CALLS: usize = 3;

pub fn check(code: Code, races: &[Race], found: &mut Vec<Finding>) {
    if races.is_empty() {
        return;
    }
    let aborts: Vec<_> = code
        .ids()
        .filter(|&it| has_fragment(code.callee(it), "abort"))
        .take(64)
        .collect();
    for race in races {
        if let Some(chain) = way_to_handle(code, race)
            && !aborts.iter().any(|&it| may_abort(code, it, race.future))
            && !ends_program(code, race)
            && !is_told_to_stop(code, race)
            && !ends_by_itself(code, race, chain[chain.len() - 1])
            && !only_watches(code, race, chain[0].node)
            && !code.function.accepts_running_on(race.at)
            && race.rivals.iter().any(|it| {
                it.1.fails
                    || code
                        .reach(&it.1.starts, |_| false)
                        .iter()
                        .any(|&it| code.is_exit(it) || it == race.at)
            })
        {
            let name = code.race_name(race.at);
            let mut finding = code.finding(
                &RULE,
                race.at,
                format!("{name} can drop a `JoinHandle`, which detaches its task and does not stop it"),
                "race `&mut handle` and then call `handle.abort()`, or use `AbortOnDropHandle` or a `JoinSet`",
            );
            finding.chain = match chain[..] {
                [handle] => vec![code.link(handle, "the task runs on")],
                _ => code.chain(&chain, " and awaits the handle, and the task runs on"),
            };
            finding.assumption = assumed(code, race, &chain);
            found.push(finding);
        }
    }
}

/// The code shows an orphan if it gives up on work that it has just started, leaves one of a pair
/// of endless tasks behind, or says that it aborts.
fn assumed(code: Code, race: &Race, chain: &[Site]) -> Option<&'static str> {
    let on_expiry = || {
        let timers = race.rivals.iter().filter(|it| it.0 == Rival::Timer);
        timers.map(|it| &it.1)
    };
    if on_expiry().any(|it| code.handler_says(it, "abort")) {
        return None;
    }
    let spawn = chain[0].node;
    // What an inner block returns is not yet a failure of the function.
    let is_own = code.is_whole_body(code.frame(race.at));
    let is_given_up = on_expiry().any(|it| code.is_complaint(it) && (is_own || !it.fails));
    match () {
        _ if has_word(&code.function.name, "shutdown stop close drain") => {
            Some("the program goes on after this shutdown")
        }
        _ if chain.len() > 1 => Some("the task was not spawned to outlive its caller"),
        _ if !code.is_spawn(spawn) => Some("the task has no end of its own"),
        _ if is_given_up && is_awaited_at_once(code, spawn, race) => None,
        _ if on_expiry().next().is_some() => {
            Some("the limit is meant for the task, and not only for the wait")
        }
        _ if !loops(code, spawn) => Some("the task has no end of its own"),
        _ if ends_with_connection(code, race, spawn) => Some("its channel or socket stays open"),
        _ if !code.is_run_for_each_client(race.at) => Some("the program goes on afterwards"),
        _ => None,
    }
}

/// Whether the task empties a channel that is made here, or reads a stream beside one that does.
/// Such a writer ends with its senders, and ends first only if the reader's socket is broken.
fn ends_with_connection(code: Code, race: &Race, spawn: Id) -> bool {
    let is_made_here = |receiver: Id| {
        let source = code
            .variable(receiver)
            .and_then(|it| code.variables[it].source);
        source.is_some_and(|it| code.callee(it).ends_with("channel"))
    };
    let drains = |task: Id| {
        code.nearby(task).any(|it| {
            code.callee(it) == "recv"
                && code
                    .children(it)
                    .first()
                    .is_some_and(|&it| is_made_here(it))
        })
    };
    let mut tasks =
        (code.children(race.at).iter()).filter_map(|&it| code.variables[code.holder(it)?.0].source);
    drains(spawn) || (code.nearby(spawn).any(|it| code.callee(it) == "next") && tasks.any(drains))
}

/// Whether nothing is awaited between the spawn and the race, so that it is there for the race.
fn is_awaited_at_once(code: Code, spawn: Id, race: &Race) -> bool {
    let is_one = code.loop_around(spawn) == code.loop_around(race.at);
    let between = code.reach(&[spawn], |it| it >= race.at || it < spawn);
    is_one && !between.into_iter().any(|it| code.suspends(it))
}

/// Whether a task copies a stream or has a loop that awaits, itself or in a function that it calls.
fn loops(code: Code, spawn: Id) -> bool {
    let has_loop = |code: Code, within: Id| {
        code.nearby(within).any(|it| {
            let is_inside = |round| code.subtree(within).contains(&round);
            code.suspends(it)
                && (code.loop_around(it).is_some_and(is_inside)
                    || code.callee(it - 1).starts_with("copy"))
        })
    };
    let callees = code.nearby(spawn).flat_map(|it| code.callees(it));
    has_loop(code, spawn) || callees.take(16).any(|it| has_loop(it, it.root()))
}

/// Only an `abort` that is plainly of another handle does not count.
fn may_abort(code: Code, abort: Id, future: Id) -> bool {
    let made_here = |id: Id| {
        let (var, _) = code.holder(id)?;
        code.variables[var].source.filter(|&it| code.is_spawn(it))
    };
    let aborted = code.children(abort).first().and_then(|&it| made_here(it));
    aborted.is_none() || aborted == made_here(future)
}

/// The handle that the raced future owns, or the calls that lead to it.
fn way_to_handle(code: Code, race: &Race) -> Option<Vec<Site>> {
    if let Some(handle) = dropped_handle(code, race) {
        return (!code.is_meant_to_outlive(handle)).then(|| vec![code.site(handle)]);
    }
    let is_kept = code.holder(race.future).is_some_and(|it| it.1);
    if is_kept || race.rivals.iter().any(|it| it.0 != Rival::Timer) {
        return None;
    }
    let tasks = code
        .effects_of(race.future)
        .into_iter()
        .filter(|it| it.what == What::Task);
    tasks.map(|it| it.chain).find(|it| it.len() <= MAX_CALLS)
}

fn ends_program(code: Code, race: &Race) -> bool {
    code.is_top_level(race.at)
        || (*code.kind(race.at) == Kind::Select
            && code.speaks_of(race.at, "ctrl_c sigterm sigint signal shutdown"))
}

/// Whether a `select!` only learns that a service has ended: one that was started elsewhere, or one
/// of those that make up the program.
fn only_watches(code: Code, race: &Race, handle: Id) -> bool {
    race.rivals.iter().all(|it| it.0 == Rival::Work)
        && (!code.is_spawn(handle)
            || (code.loop_around(race.at).is_none()
                && (code.is_main_loop() || has_fragment(&code.function.name, "main serve"))))
}

/// Whether the task reads a child's pipe, holds a signal to stop, or holds a channel whose other
/// end is used after the race.
fn ends_by_itself(code: Code, race: &Race, handle: Site) -> bool {
    let (spawner, spawn) = (code.code_at(handle), handle.node);
    let is_told = |end: usize| {
        let Some(bind) = code.variables[end].declared else {
            return false;
        };
        let is_used_later = |other: usize| {
            other != end && (code.variables[other].mentions.last()).is_some_and(|&it| it > race.at)
        };
        (code.variables[end].source).is_some_and(|it| code.callee(it).ends_with("channel"))
            && code.bound_at(bind).any(is_used_later)
    };
    spawner.is_spawn(spawn)
        && (spawner.speaks_of(spawn, "stdout stderr")
            || holds_signal(spawner, spawn)
            || (handle == code.site(spawn)
                && code
                    .nearby(spawn)
                    .filter_map(|it| code.variable(it))
                    .any(is_told)))
}

/// A task that is one call, such as `peer.shutdown()`, can get a signal only as an argument.
fn holds_signal(code: Code, spawn: Id) -> bool {
    let names_signal = |&it: &Id| code.speaks_of(it, "cancel shutdown stop_ _stop");
    let mut waits = code.nearby(spawn).filter(|&it| code.suspends(it));
    match (waits.next(), waits.next()) {
        (Some(wait), None)
            if code.is_result(wait)
                && matches!(code.kind(wait - 1), Kind::Method(it) if !it.contains("cancelled")) =>
        {
            code.children(wait - 1)[1..].iter().any(names_signal)
        }
        _ => names_signal(&spawn),
    }
}

fn dropped_handle(code: Code, race: &Race) -> Option<Id> {
    match code.holder(race.future) {
        // One that is only lent is lost all the same if it is a local that is never used again.
        Some((var, true)) => {
            let variable = &code.variables[var];
            let is_last = variable
                .mentions
                .last()
                .is_some_and(|it| code.subtree(race.future).contains(it));
            let is_repeated = code
                .loop_around(race.at)
                .is_some_and(|it| !code.is_declared_in(var, it));
            code.handle_in(variable.source.filter(|_| is_last && !is_repeated)?, 4)
        }
        _ => code.handle_in(race.future, 4),
    }
}

/// Whether the tasks are signalled after the race, and so need no abort.
fn is_told_to_stop(code: Code, race: &Race) -> bool {
    (race.at..code.frame(race.at))
        .take(MAX_STEPS)
        .any(|it| is_signal(code, it))
}

fn is_signal(code: Code, id: Id) -> bool {
    match (code.kind(id), code.children(id)) {
        (Kind::Method(name), &[receiver, ..]) => {
            is_among(name, "cancel drop_guard")
                || (has_fragment(name, "send notify store fire trigger")
                    && code.speaks_of(receiver, "shutdown stop cancel abort quit exit"))
        }
        _ => false,
    }
}
