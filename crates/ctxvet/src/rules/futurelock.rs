//! `futurelock`.

use crate::finding::{Finding, Link};
use crate::flow::{Id, Kind, Var, has_fragment, is_among};
use crate::program::{Code, Lock, Place, Race};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "futurelock",
    reports: "an await while a started future, which may hold a lock, is kept and not polled",
    page: "safety/stalled",
    is_default: false,
    explanation: "
A future that is polled through `&mut` survives its `select!`. While a handler awaits, it is neither
polled nor dropped, so it keeps any lock that it holds or is queued for. If the handler needs that
lock, both wait for ever.",
    bug: "
async fn run(table: &Mutex<Table>, mut beat: Interval) {
    let mut work = pin!(async { rebuild(table.lock().await).await });
    loop {
        select! {
            () = &mut work => return,
            _ = beat.tick() => report(table.lock().await),
        }
    }
}",
    repair: "
async fn run(table: &Mutex<Table>, mut beat: Interval) {
    let reports = async {
        loop {
            beat.tick().await;
            report(table.lock().await);
        }
    };
    select! {
        () = async { rebuild(table.lock().await).await } => {}
        () = reports => {}
    }
}",
};

/// How many of the awaits after a future was last polled are looked at.
const MAX_AWAITS: usize = 32;

const SETS: &str = "futuresunordered futuresordered buffer";

/// A started future, or a set of them, that is kept in a variable or a field.
struct Kept {
    place: Place,
    /// The expressions that made its futures.
    made: Vec<Id>,
    held: Vec<Lock>,
    /// It comes from the caller.
    is_opaque: bool,
}

pub fn check(code: Code, races: &[Race], found: &mut Vec<Finding>) {
    for race in races {
        if let Some((var, true)) = code.holder(race.future) {
            let starts = Vec::from_iter(race.rivals.iter().flat_map(|it| it.1.starts.clone()));
            found.extend(stall(code, &in_variable(code, var), race.at, &starts));
        }
    }
    // A stream of futures, of which the others stand still when one has finished.
    for call in code
        .ids()
        .filter(|&it| is_among(code.callee(it), "next try_next select_next_some"))
    {
        if let &[stream] = code.children(call)
            && let Some(wait) = code.parent(call).filter(|&it| code.suspends(it))
            && let Some(kept) = set_of_futures(code, stream)
        {
            found.extend(stall(code, &kept, wait, &while_not_empty(code, wait)));
        }
    }
}

fn set_of_futures(code: Code, stream: Id) -> Option<Kept> {
    if let Some(var) = code.variable(stream) {
        let source = code.variables[var].source?;
        return code.speaks_of(source, SETS).then(|| in_variable(code, var));
    }
    let place = code.place(stream)?;
    has_fragment(
        code.type_of(stream).foreign_name(),
        "futuresunordered futuresordered",
    )
    .then(|| Kept {
        place,
        made: Vec::new(),
        held: code.locks_of_set(stream),
        is_opaque: false,
    })
}

/// What runs after a wait for the next of a set, unless the set was empty.
fn while_not_empty(code: Code, wait: Id) -> Vec<Id> {
    let item = code
        .parent(wait)
        .filter(|&it| *code.kind(it) == Kind::Try)
        .unwrap_or(wait);
    let is_tested = code
        .parent(item)
        .is_some_and(|it| *code.kind(it) == Kind::Choice);
    match code.kind(wait) {
        Kind::Await if is_tested => code.when_it_is(item, "Some").starts,
        _ => code.after(wait),
    }
}

fn in_variable(code: Code, root: Var) -> Kept {
    let variable = &code.variables[root];
    // What was awaited has finished, and what is not a future has run.
    let is_pending = |&it: &Id| {
        !matches!(code.kind(it), Kind::Await | Kind::Try)
            && code.callees(it).all(|it| it.function.gives_future())
    };
    let is_filled =
        |&call: &Id| is_among(code.callee(call), "push push_back set") && is_pending(&(call - 1));
    let uses = variable
        .mentions
        .iter()
        .take(16)
        .filter_map(|&it| code.parent(it));
    let parts = variable.source.into_iter().flat_map(|it| code.parts_of(it));
    let made = Vec::from_iter(parts.filter(is_pending).chain(uses.filter(is_filled)));
    let mut own_parts = variable
        .mentions
        .iter()
        .take(1)
        .flat_map(|&it| code.parts_of(it));
    let fields = Vec::new();
    Kept {
        place: Place { root, fields },
        held: made.iter().flat_map(|&it| code.locks_in(it)).collect(),
        is_opaque: own_parts.any(|it| code.parameter_in(it).is_some()),
        made,
    }
}

/// An await from `starts` on that may need what a kept future has or is queued for.
fn stall(code: Code, kept: &Kept, polled: Id, starts: &[Id]) -> Option<Finding> {
    let declared = code.variables[kept.place.root].declared;
    let scope = declared
        .and_then(|it| code.parent(it))
        .unwrap_or(code.root());
    let polls = |id: Id| {
        let is_pushed = code
            .parent(id)
            .is_some_and(|it| is_among(code.callee(it), "push push_back len is_empty"));
        !is_pushed
            && match kept.place.fields.last() {
                Some(field) => matches!(code.kind(id), Kind::Field(it) if it == field),
                None => code.variable(id) == Some(kept.place.root),
            }
    };
    let reached = code.reach(starts, |id| {
        id >= scope || id < code.entry(scope) || polls(id) || Some(id) == declared
    });
    let waits = reached
        .into_iter()
        .filter(|&it| *code.kind(it) == Kind::Await);
    let (wait, cause) = waits
        .take(MAX_AWAITS)
        .find_map(|it| Some((it, dependence(code, kept, it)?)))?;
    let name = code.name_of(&kept.place);
    let mut finding = code.finding(
        &RULE,
        wait,
        format!("`{name}` is kept but not polled during this await, which may wait for ever for what `{name}` holds"),
        format!("run `{name}` in a task of its own, poll both with `join!`, or drop it first"),
    );
    finding.chain = vec![
        code.link(code.site(polled), format!("`{name}` is started here")),
        cause,
    ];
    // In the loop that polls it, the await comes at every stage of the future's work.
    let is_repeated = (code.loop_around(polled)).is_some_and(|it| code.subtree(it).contains(&wait));
    finding.assumption = (!is_repeated).then_some("the future has got as far as the lock by then");
    Some(finding)
}

/// Why an await may not end until the kept future is polled.
fn dependence(code: Code, kept: &Kept, wait: Id) -> Option<Link> {
    let contends =
        |a: &Lock| (kept.held.iter()).any(|b| a.is_same(b) && !(a.is_shared && b.is_shared));
    if let Some(lock) = code.locks_in(wait).into_iter().find(contends) {
        return Some(code.link(lock.site, "this waits for what the other can hold"));
    }
    let is_inside = |end: &Id| kept.made.iter().any(|&it| code.subtree(it).contains(end));
    if let Some(end) = code.other_ends(wait).into_iter().find(is_inside) {
        return Some(code.link(code.site(end), "it has the other end of the channel"));
    }
    // Both come from the caller, who has no way to know that they must share nothing.
    let future = code.children(wait)[0];
    let is_given =
        *code.kind(future) == Kind::Invoke && code.parameter_in(code.children(future)[0]).is_some();
    (kept.is_opaque && is_given).then(|| {
        code.link(
            code.site(future),
            "the caller supplies both, and they may share a lock",
        )
    })
}
