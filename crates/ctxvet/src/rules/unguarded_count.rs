//! `unguarded-count`.

use std::cell::OnceCell;

use crate::finding::Finding;
use crate::flow::{Id, Kind, MAX_STEPS, has_fragment, is_among};
use crate::program::{Adjustment, Code, Counted, Pause, Stake};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "unguarded-count",
    reports: "a count, flag or entry that is undone after an await, with no guard",
    page: "pipes/drop",
    is_default: false,
    explanation: "
A dropped future runs no more of its code. If it raised a gauge, set a flag or made an entry, the
line that undoes that is never reached. Only a destructor runs in every case.",
    bug: "
async fn track(request: Request, next: Next) -> Response {
    IN_FLIGHT.fetch_add(1, Relaxed);
    let response = next.run(request).await;
    IN_FLIGHT.fetch_sub(1, Relaxed);
    response
}",
    repair: "
struct InFlight;

impl Drop for InFlight {
    fn drop(&mut self) {
        IN_FLIGHT.fetch_sub(1, Relaxed);
    }
}

async fn track(request: Request, next: Next) -> Response {
    IN_FLIGHT.fetch_add(1, Relaxed);
    let _counted = InFlight;
    next.run(request).await
}",
};

/// How many later adjustments are tried as the undoing of one.
const MAX_CANDIDATES: usize = 64;

/// A flag or an entry with such a name marks work as under way. Others are most often a cache.
const UNDER_WAY: &str = "flight pending active running progress waiter waiting busy loading \
    ongoing outstanding locker locks claim processing request cancel in_use syncing refreshing connecting \
    updating flushing fetching sending writing reading building streaming executing scanning \
    reserved reservation responder callback awaiting downloading uploading starting";
/// So does a number with such a name.
const LEVELS: &str = "queue open using concurren";
/// A number with such a name measures what is stored.
const SIZES: &str = "size bytes memory";

pub fn check(code: Code, found: &mut Vec<Finding>) {
    if !code.ids().any(|it| code.suspends(it)) {
        return;
    }
    let all: Vec<_> = code
        .ids()
        .flat_map(|id| code.adjustments(id).into_iter().map(move |it| (id, it)))
        .collect();
    let dropped = OnceCell::new();
    for (position, (raise, raised)) in all.iter().enumerate().filter(|it| it.1.1.raises) {
        let name = code.counter_name(raised);
        let later = all[position + 1..].iter().take(MAX_CANDIDATES);
        let lowers = |it: &&(Id, Adjustment)| {
            !it.1.raises && it.1.counted == raised.counted && code.counter_name(&it.1) == name
        };
        let mut undoings: Vec<_> = later.filter(lowers).map(|it| it.0).collect();
        undoings.extend(late_guard(code, raised, *raise));
        let is_exclusive = raised
            .place
            .as_ref()
            .is_some_and(|it| code.function.exclusive.contains(&it.root));
        let is_plain = matches!(code.kind(*raise), Kind::Assign(_));
        // What a future borrows exclusively most often ends with it.
        let is_shared = !is_exclusive || is_atomic_step(code, *raise);
        // A flag of one's own is often set so that the next call knows that this one was dropped.
        let is_reminder = raised.counted == Counted::Flag && is_plain && !is_shared;
        let is_under_way = has_fragment(code.callee(*raise), "swap compare_exchange")
            || has_fragment(&name, UNDER_WAY)
            || marks_work(code, *raise)
            || (raised.counted == Counted::Flag && is_claim(code, raised, *raise));
        let is_level = raised.counted == Counted::Number && has_fragment(&name, LEVELS);
        let stake = || match () {
            _ if !is_shared => Stake::Own,
            _ if !is_under_way && !is_level => Stake::Shared,
            _ if is_waited_for(code, raised) => Stake::Awaited,
            _ => Stake::UnderWay,
        };
        if !is_reminder
            && (raised.counted == Counted::Number || is_under_way)
            && let Some((wait, undo)) = undoings
                .iter()
                .find_map(|&undo| Some((wait_between(code, *raise, undo, &undoings)?, undo)))
            && !is_guarded(code, raised, *raise, wait)
            && !is_lasting(code, raised, *raise, wait, undo)
            && !is_rolled_back(code, raised, *raise, &undoings)
            && !is_undone_by_owner(code, raised)
            && let Some((dropper, assumption)) =
                code.dropper_of(wait, stake(), dropped.get_or_init(|| code.dropped_parts()))
        {
            let state = match raised.counted {
                Counted::Number => "stays too high",
                Counted::Flag => "stays set",
                Counted::Entry => "keeps this entry",
            };
            let mut finding = code.finding(
                &RULE,
                *raise,
                format!("if the future is dropped at a later await, `{name}` {state} for ever"),
                "undo it in the `Drop` of a guard, and make the guard before the await",
            );
            finding.chain = vec![
                dropper,
                code.link(code.site(wait), "it may be suspended here"),
                code.link(code.site(undo), "so this is never reached"),
            ];
            finding.assumption = (assumption.or(code.pause_at(wait).assumption(Pause::Unknown)))
                .or_else(|| harm_assumed(code, raised, *raise));
            found.push(finding);
        }
    }
}

/// Whether this is `inc()`, `fetch_add(1, …)` or `store(true, …)`, which are made for sharing.
fn is_atomic_step(code: Code, raise: Id) -> bool {
    let mut amount = code.children(raise).iter().skip(1).take(1);
    is_among(code.callee(raise), "fetch_add inc store")
        && amount.all(|&it| matches!(code.kind(it), Kind::Literal(_)))
}

/// The making of a guard that would undo a count, further on.
fn late_guard(code: Code, raised: &Adjustment, raise: Id) -> Option<Id> {
    let name = code.counter_name(raised);
    let field = name
        .rsplit('.')
        .next()
        .filter(|_| raised.counted == Counted::Number)?;
    let lowers = |id: Id, drop: Code| {
        let is_lent = || {
            code.nearby(id)
                .any(|it| code.words(it).iter().any(|it| it == field))
        };
        let mut changes = drop.ids().flat_map(|it| drop.adjustments(it));
        changes.any(|it| {
            !it.raises
                && it.counted == Counted::Number
                && (drop.counter_name(&it).ends_with(field) || is_lent())
        })
    };
    let mut later = (raise + 1..code.frame(raise)).take(MAX_STEPS);
    later.find(|&id| code.destructor_made_at(id).is_some_and(|it| lowers(id, it)))
}

/// An await on a path from the raising to its undoing, which may be in an async block made later.
fn wait_between(code: Code, raise: Id, undo: Id, undoings: &[Id]) -> Option<Id> {
    let frame = code.frame(undo);
    let starts = match frame == code.frame(raise) {
        true => code.after(raise),
        false
            if *code.kind(frame) == Kind::Async
                && code.reach(&[raise], |_| false).contains(&frame) =>
        {
            vec![code.entry(frame) + 1]
        }
        false => return None,
    };
    let reached = code.reach(&starts, |it| it < raise || undoings.contains(&it));
    // The awaits that belong to the two adjustments, such as that of a lock, do not count.
    let between = reached
        .into_iter()
        .filter(|&it| raise + 1 < it && it < code.entry(undo) && code.suspends(it));
    let is_lock = |wait: Id| {
        code.children(wait)
            .iter()
            .all(|&it| !code.callee(it).is_empty() && code.place(it).is_some())
    };
    let on_the_way = (between.filter(|&it| !is_lock(it)).take(16))
        .filter(|&it| code.reach(&[it], |it| it <= raise).contains(&undo));
    code.longest_pause(on_the_way)
}

/// A count of work is wrong for good, and a claim shuts out later calls. Other state may be put
/// right by a reply, an eviction or the next call.
fn harm_assumed(code: Code, raised: &Adjustment, raise: Id) -> Option<&'static str> {
    let is_lasting = match raised.counted {
        Counted::Number => !has_fragment(&code.counter_name(raised), SIZES),
        // Whoever finds a shared future drives it on, and then removes it.
        _ if code
            .nearby(code.root())
            .any(|it| code.callee(it) == "shared") =>
        {
            false
        }
        _ => is_claim(code, raised, raise),
    };
    (!is_lasting).then_some("nothing else undoes it, and that does harm")
}

/// Whether the function takes another way when it finds the flag or the entry there already.
fn is_claim(code: Code, raised: &Adjustment, raise: Id) -> bool {
    let name = code.counter_name(raised);
    let is_tested = |id: Id| {
        let mut around = code.ancestors(id).take(4);
        around.any(|it| *code.kind(it) == Kind::Choice && id <= code.children(it)[0])
    };
    let looks = |id: Id| match (code.kind(id), code.children(id)) {
        (Kind::Method(method), &[it, ..]) if is_among(method, "contains contains_key get load") => {
            Some(it)
        }
        (Kind::Field(_) | Kind::Variable(_), _) if raised.counted == Counted::Flag => Some(id),
        _ => None,
    };
    let tests_it = |id: Id| {
        let place = looks(id).and_then(|it| code.place(it));
        place.is_some_and(|it| code.name_of(&it) == name) && is_tested(id)
    };
    has_fragment(code.callee(raise), "swap compare_exchange")
        || (is_tested(raise) && (!code.is_resolved(raise) || has_waiters(code)))
        || is_waited_for(code, raised)
        || (0..code.entry(raise)).rev().take(MAX_STEPS).any(tests_it)
}

fn has_waiters(code: Code) -> bool {
    code.nearby(code.root())
        .any(|it| is_among(code.callee(it), "notified wait changed wait_for"))
}

/// Whether an entry, by whatever name, is a claim that is tested or a place for one reply.
fn marks_work(code: Code, raise: Id) -> bool {
    let is_reply = |&it: &Id| {
        let source = code.variable(it).and_then(|it| code.variables[it].source);
        source.is_some_and(|it| code.callee(it) == "channel" && code.children(it).is_empty())
    };
    code.callee(raise) == "insert"
        && (code
            .parent(raise)
            .is_some_and(|it| *code.kind(it) == Kind::Not)
            || code.children(raise).iter().any(is_reply))
}

/// Whether the function also waits on what holds the count, as those who find a load under way do.
fn is_waited_for(code: Code, raised: &Adjustment) -> bool {
    let is_on_it = |id: Id| {
        let receiver = code.children(id).first().and_then(|&it| code.place(it));
        (receiver.zip(raised.place.as_ref()))
            .is_some_and(|(a, b)| !a.fields.is_empty() && a.overlaps(b))
    };
    (code.nearby(code.root()))
        .any(|it| has_fragment(code.callee(it), "wait notified") && is_on_it(it))
}

/// Whether the state is meant to last: a service's `running`, or a size that eviction lowers.
fn is_lasting(code: Code, raised: &Adjustment, raise: Id, wait: Id, undo: Id) -> bool {
    let is_in_later_loop = |id| {
        code.loop_around(id)
            .is_some_and(|it| raise < code.entry(it))
    };
    let name = code.counter_name(raised);
    match raised.counted {
        Counted::Flag => code.is_main_loop() && name.ends_with("running") && is_in_later_loop(wait),
        Counted::Number => has_fragment(&name, SIZES) && is_in_later_loop(undo),
        Counted::Entry => false,
    }
}

/// Whether it is undone only on an error, and so is meant to stay. A number that the function
/// itself raises ahead of the work is a reservation, which a drop does leak.
fn is_rolled_back(code: Code, raised: &Adjustment, raise: Id, undoings: &[Id]) -> bool {
    let is_awaited = code.parent(raise).is_some_and(|it| code.suspends(it));
    let handles_error = |arm: Id| match code.kind(arm) {
        Kind::Arm(pattern) if pattern == "Err" => true,
        Kind::Arm(pattern) if pattern == "true" => code.callee(code.entry(arm) - 1) == "is_err",
        Kind::Arm(_) => {
            code.nearby(arm).any(|it| code.is_failure(it))
                && !code.nearby(arm).any(|it| code.suspends(it))
        }
        _ => false,
    };
    let is_on_error = |&undo: &Id| {
        (code
            .ancestors(undo)
            .take_while(|&it| raise < code.entry(it)))
        .any(handles_error)
    };
    (raised.counted != Counted::Number || is_awaited) && undoings.iter().all(is_on_error)
}

/// Whether the work has `self` to itself, and the `Drop` of `self` undoes the change.
fn is_undone_by_owner(code: Code, raised: &Adjustment) -> bool {
    let undoes = |drop: Code| {
        drop.ids()
            .flat_map(|it| drop.adjustments(it))
            .any(|it| it.undoes(raised))
    };
    code.function.has_self()
        && !code.function.shares_self
        && code.destructor_of(code.own_type()).is_some_and(undoes)
}

fn is_guarded(code: Code, raised: &Adjustment, raise: Id, wait: Id) -> bool {
    let undoes = |drop: Code| {
        let mut changes = drop.ids().flat_map(|it| drop.adjustments(it));
        changes.any(|it| !it.raises && it.counted == raised.counted)
    };
    let guards = |id: Id| match code.kind(id) {
        _ if code.destructor_made_at(id).is_some_and(undoes) => true,
        Kind::Macro(name) => name.starts_with("defer"),
        Kind::Call(path) | Kind::Struct(path) => path
            .segments
            .iter()
            .any(|it| has_fragment(it, "guard defer ondrop on_drop cleanup")),
        _ => false,
    };
    (code.entry(raise).saturating_sub(30)..wait)
        .take(MAX_STEPS)
        .any(guards)
}
