//! `restarted-timer`.

use crate::finding::Finding;
use crate::flow::{Aftermath, Id, Kind, has_fragment, has_word, is_among};
use crate::program::{Code, Place, Race, Rival};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "restarted-timer",
    reports: "a deadline or a period that starts again on each turn of a `select!` loop",
    page: "timeouts/index",
    is_default: false,
    explanation: "
A `sleep` that is written in a branch is made anew each time the `select!` runs. That is right for
an idle limit. As a deadline or a period, it never fires while other branches keep winning.",
    bug: "
async fn serve(mut events: Receiver<Event>) {
    loop {
        select! {
            event = events.recv() => record(event),
            () = sleep(FLUSH_INTERVAL) => flush().await,
        }
    }
}",
    repair: "
async fn serve(mut events: Receiver<Event>) {
    let mut flushes = interval(FLUSH_INTERVAL);
    loop {
        select! {
            event = events.recv() => record(event),
            _ = flushes.tick() => flush().await,
        }
    }
}",
};

/// A timer of which these are said is meant to start again whenever something happens.
const IDLE: &str =
    "idle inactiv debounce quiet stall silen keepalive keep_alive keep-alive linger settle";
const TOTAL: &str = "deadline total overall max_wait";
const PERIOD: &str = "interval period heartbeat every tick";
/// Work that is due after a time, however busy the loop is.
const CHORES: &str = "cleanup clean_up evict prune expire sweep purge persist checkpoint renew";
/// What a branch's names say about how often it wins.
const TRAFFIC: &str = "stream socket ws_ event frame packet message msg data reader";
const RARE: &str = "task join cmd command control ctrl config reload trigger wake refresh notif reset setting change signal";

/// No limit is shorter than a tick of so many milliseconds.
const QUICK: u64 = 1000;

const NO_LIMIT: &str = "it is no limit on the whole wait";
const NO_FLUSH: &str = "a steady trickle of items keeps the batch waiting";

/// The branch that restarts a timer against its author's intent.
struct Restart {
    by: Id,
    effect: &'static str,
    assumption: Option<&'static str>,
}

impl Restart {
    fn shown(by: Id, effect: &'static str) -> Restart {
        let assumption = None;
        Restart {
            by,
            effect,
            assumption,
        }
    }

    fn assuming(self, assumption: &'static str, is_shown: bool) -> Restart {
        let assumption = (!is_shown).then_some(assumption);
        Restart { assumption, ..self }
    }
}

pub fn check(code: Code, races: &[Race], found: &mut Vec<Finding>) {
    for race in races {
        let Some(round) = code.loop_around(race.at) else {
            continue;
        };
        let restarted = match code.arm_of(race.future) {
            Some(_) => (code.fresh_timer(race.future, round))
                .and_then(|it| Some((it, restart(code, race, it, round)?))),
            None => misused_timeout(code, race, round).map(|it| (race.at, it)),
        };
        if let Some((sleep, restart)) = restarted {
            let mut finding = code.finding(
                &RULE,
                sleep,
                format!("this timer starts again on each turn of the loop, so {}", restart.effect),
                "make it before the loop: pin one `sleep` for a deadline, or use an `interval` for a period",
            );
            finding.chain = vec![code.link(code.site(restart.by), "this branch turns the loop")];
            finding.assumption = restart.assumption;
            found.push(finding);
        }
    }
}

/// What follows if a `timeout` around each item is meant as a deadline or as a batch's age.
fn misused_timeout(code: Code, race: &Race, round: Id) -> Option<Restart> {
    let (Kind::Call(_), &[time, _], [(_, expiry)]) =
        (code.kind(race.at), code.children(race.at), &race.rivals[..])
    else {
        return None;
    };
    let wait = code
        .parent(race.at)
        .filter(|&it| *code.kind(it) == Kind::Await)?;
    let keeps_time = |it| is_among(code.callee(it), "elapsed now duration_since");
    if code.callee(race.at) != "timeout"
        || !has_fragment(
            code.callee(race.future),
            "recv next receive changed read_message read_frame",
        )
        || !code.is_constant(time, round)
        || code.speaks_of(time, IDLE)
        || code.nearby(round).any(keeps_time)
        || !code.comes_back(&Aftermath::at(code.after(wait)), race.at)
    {
        return None;
    }
    if code.comes_back(expiry, race.at) {
        let on_expiry = code.parent(*expiry.starts.first()?)?;
        let is_named = code.speaks_of(time, "flush batch") || code.speaks_of(on_expiry, "flush");
        let is_age = code.speaks_of(time, "flush max") || code.speaks_of(time, PERIOD);
        let restart = Restart::shown(race.future, NO_FLUSH)
            .assuming("it is meant to limit the age of a batch", is_age);
        return (is_named && uses_batch(code, round, on_expiry, round)).then_some(restart);
    }
    let is_total = code.speaks_of(time, TOTAL)
        || (has_fragment(&code.function.name, "wait")
            && code.parameter_in(time).is_some()
            && (gives_answer(code, round) || leaves_on_a_test(code, round)));
    is_total.then(|| Restart::shown(race.future, NO_LIMIT))
}

/// The collections from outside the loop to which a handler adds.
fn batches(code: Code, handler: Id, round: Id) -> impl Iterator<Item = Place> {
    code.nearby(handler)
        .filter(move |&it| matches!(code.kind(it), Kind::Method(name) if is_among(name, "push push_back push_str extend extend_from_slice")))
        .filter_map(move |it| code.place(code.children(it)[0]))
        .filter(move |it| code.outlives(it, round))
        .take(8)
}

/// Whether the timer's handler uses what another handler gathers.
fn uses_batch(code: Code, handler: Id, on_expiry: Id, round: Id) -> bool {
    batches(code, handler, round).any(|batch| {
        code.nearby(on_expiry)
            .any(|it| code.place(it).as_ref() == Some(&batch))
    })
}

/// Whether the timer's handler empties something to which another handler gives its item.
fn hands_over(code: Code, handler: Id, timer_arm: Id, round: Id) -> bool {
    let target = |call: Id| code.place(*code.children(call).first()?);
    let emptied = (code.nearby(timer_arm))
        .filter(|&it| {
            matches!(
                (code.kind(it), code.callee(it)),
                (Kind::Call(_), "take") | (_, "drain")
            )
        })
        .filter_map(target)
        .filter(|it| code.outlives(it, round));
    let emptied = Vec::from_iter(emptied.take(8));
    let is_item = |it| (code.variable(it)).is_some_and(|it| code.is_declared_in(it, handler));
    code.nearby(handler).any(|call| {
        matches!(code.kind(call), Kind::Method(_))
            && target(call).is_some_and(|it| emptied.contains(&it))
            && code.nearby(call).any(is_item)
    })
}

/// Whether the timer is there to send on the batch that the handler of `future` gathers.
fn flushes(code: Code, future: Id, sleep: Id, timer_arm: Id, round: Id) -> bool {
    let Some(handler) = code.arm_of(future) else {
        return false;
    };
    let is_named = code.speaks_of(sleep, "batch flush");
    let waits_for_quiet = |words| {
        has_fragment(&code.function.name, words)
            || code.speaks_of(sleep, words)
            || code.speaks_of(timer_arm, words)
    };
    match is_named {
        true => !waits_for_quiet("debounce") && batches(code, handler, round).next().is_some(),
        false => {
            !waits_for_quiet(IDLE)
                && (hands_over(code, handler, timer_arm, round)
                    || (code.speaks_of(timer_arm, "batch flush")
                        && uses_batch(code, handler, timer_arm, round)))
        }
    }
}

fn restart(code: Code, race: &Race, sleep: Id, round: Id) -> Option<Restart> {
    let turns = |future: Id| {
        code.arm_of(future)
            .is_some_and(|arm| code.comes_back(&code.when_chosen(arm), race.at))
    };
    let others = code
        .children(race.at)
        .iter()
        .copied()
        .filter(|&it| it != race.future);
    let turning: Vec<_> = others
        .filter(|&it| code.as_rival(it).is_some_and(|it| it != Rival::Stop) && turns(it))
        .collect();
    if code.callee(sleep) == "interval"
        && !code
            .nearby(round)
            .any(|it| code.callee(it) == "tick" && it < code.entry(race.at))
    {
        return turns(race.future)
            .then(|| Restart::shown(race.future, "it ticks at once every time"));
    }
    let (arm, is_period) = (code.arm_of(race.future)?, turns(race.future));
    let acts = |id| {
        matches!(
            code.kind(id),
            Kind::Call(_) | Kind::Method(_) | Kind::Invoke
        ) && !code.callee(id).starts_with(char::is_uppercase)
            && !code
                .ancestors(id)
                .take_while(|&it| it < arm)
                .any(|it| matches!(code.kind(it), Kind::Macro(_)))
    };
    if let Some(&source) = turning
        .iter()
        .find(|&&it| flushes(code, it, sleep, arm, round))
    {
        return Some(Restart::shown(source, NO_FLUSH));
    }
    // Such a timer only wakes the loop, and any other turn does that as well.
    let works_in_branch = code
        .nearby(race.future)
        .filter(|&it| {
            it > sleep
                && code.suspends(it)
                && !is_among(code.callee(it - 1), "pending changed notified recv next")
        })
        .count()
        > 1;
    if is_period && !works_in_branch && !code.nearby(arm).any(acts) {
        return None;
    }
    let by_timer = |&other: &Id| beside_timer(code, race, sleep, other, is_period);
    if let Some(restart) = turning
        .iter()
        .filter_map(by_timer)
        .min_by_key(|it| it.assumption)
    {
        return Some(restart);
    }
    if [sleep, arm, race.future]
        .iter()
        .any(|&it| code.speaks_of(it, IDLE))
    {
        return None;
    }
    if is_period {
        return starved_period(code, sleep, arm, &turning);
    }
    let is_wait = has_fragment(&code.function.name, "wait");
    let is_total = code.speaks_of(sleep, TOTAL)
        || (code.nearby(arm)).any(|it| is_among(code.callee(it), "kill start_kill"))
        || (is_wait && code.nearby(sleep).any(|it| code.parameter_in(it).is_some()));
    let shows_limit = |&&future: &&Id| {
        let handler = code.arm_of(future);
        is_total
            || handler.is_some_and(|it| gives_answer(code, it))
            || ((is_wait || code.speaks_of(arm, "waiting"))
                && handler.is_some_and(|it| leaves_on_a_test(code, it)))
    };
    let by = turning.iter().find(shows_limit);
    // A timer that gives an item of its own, such as a keep-alive, gives nothing up.
    let is_shown = by.is_some()
        && !code
            .nearby(arm)
            .any(|it| code.callee(it) == "Some" && code.is_result(it));
    let by = by.or(turning.first().filter(|_| is_wait))?;
    Some(
        Restart::shown(*by, NO_LIMIT)
            .assuming("it is meant as a limit on the whole wait", is_shown),
    )
}

/// The restart by another branch, if that is a timer and may be the shorter one.
fn beside_timer(code: Code, race: &Race, sleep: Id, other: Id, is_period: bool) -> Option<Restart> {
    let round = code.loop_around(race.at)?;
    let is_conditional = |it| code.conditional.contains(&it);
    let fresh = code.fresh_timer(other, round);
    let timer = match code.timer_made_in(other, round) {
        None if code.callee(other) == "tick" => other,
        Some(it) if !is_conditional(other) && (fresh.is_some() || !is_period) => it,
        _ => return None,
    };
    let is_shown = match code.milliseconds(timer).zip(code.milliseconds(sleep)) {
        Some((others, own)) if others > own => return None,
        Some(_) => !is_conditional(other),
        // Of two periods that both start again, one never comes. It is reported once.
        None if is_period && fresh.is_some() && timer > sleep => return None,
        None if code.milliseconds(timer).is_some_and(|it| it <= QUICK) && !is_period => {
            !is_conditional(other)
        }
        None => {
            (!is_period || fresh.is_some())
                && !is_conditional(race.future)
                && !is_conditional(other)
        }
    };
    let restart = Restart::shown(other, "it never fires if the other timer is shorter");
    Some(restart.assuming("the other timer is the shorter one", is_shown))
}

/// The restart of a period by a branch that takes traffic.
fn starved_period(code: Code, sleep: Id, arm: Id, turning: &[Id]) -> Option<Restart> {
    let is_due = code.speaks_of(arm, "flush") || calls_chore(code, arm);
    let is_named = is_due || code.speaks_of(arm, "heartbeat") || code.speaks_of(sleep, PERIOD);
    let is_steady = |&&it: &&Id| {
        let takes = |&it: &Id| has_fragment(code.callee(it), "recv next read accept receive");
        code.parts_of(it).iter().any(takes)
            && !branch_speaks_of(code, it, RARE)
            && (is_named || code.speaks_of(it, TRAFFIC))
            && !does_the_same(code, it, arm)
    };
    let source = *turning.iter().find(is_steady)?;
    let is_shown = is_due && !code.speaks_of(sleep, "poll") && !keeps_alive(code, source, arm);
    let restart = Restart::shown(source, "steady traffic keeps its work from ever running");
    Some(restart.assuming("its work is due however busy the loop is", is_shown))
}

/// Whether the timer's handler sends to where the handler of `future` does, and so fills a silence.
fn keeps_alive(code: Code, future: Id, timer_arm: Id) -> bool {
    let sinks = |arm| {
        let sends = code
            .nearby(arm)
            .filter(move |&it| has_word(code.callee(it), "send write"));
        sends.filter_map(move |it| code.place(*code.children(it).first()?))
    };
    let own = Vec::from_iter(code.arm_of(future).into_iter().flat_map(sinks).take(8));
    sinks(timer_arm).any(|it| own.contains(&it))
}

/// Goes by the names in a branch's future and in its pattern.
fn branch_speaks_of(code: Code, future: Id, words: &str) -> bool {
    let mut bound = (code.arm_of(future).into_iter()).flat_map(|it| code.bound_at(code.entry(it)));
    code.speaks_of(future, words) || bound.any(|it| has_fragment(&code.variables[it].name, words))
}

fn calls_chore(code: Code, arm: Id) -> bool {
    code.nearby(arm)
        .any(|it| has_fragment(code.callee(it), CHORES))
}

/// Whether the handler of `future` calls what the timer's does, which makes the timer a fallback.
fn does_the_same(code: Code, future: Id, timer_arm: Id) -> bool {
    let calls = |arm| {
        code.nearby(arm)
            .filter(move |&it| code.is_resolved(it))
            .map(move |it| code.function.body.callee(it))
            .filter(|it| !is_among(it.split('_').next().unwrap_or(it), "is has should needs"))
    };
    let own: Vec<_> = code.arm_of(future).into_iter().flat_map(calls).collect();
    calls(timer_arm).next().is_some() && calls(timer_arm).all(|it| own.contains(&it))
}

fn leaves_on_a_test(code: Code, arm: Id) -> bool {
    let is_tested = |id| {
        code.ancestors(id)
            .take_while(|&it| it < arm)
            .filter(|&it| matches!(code.kind(it), Kind::Arm(it) if it == "true"))
            .any(|it| !is_among(code.callee(code.entry(it) - 1), "is_err is_none"))
    };
    let leaves =
        |id| matches!(code.kind(id), Kind::Return | Kind::Break(_)) && !code.speaks_of(id, "err");
    code.nearby(arm).any(|it| leaves(it) && is_tested(it))
}

/// Whether a handler returns what it was given, so that the loop is a wait for one answer.
fn gives_answer(code: Code, arm: Id) -> bool {
    let is_given = |id: Id| {
        code.variable(id)
            .is_some_and(|it| code.is_declared_in(it, arm))
    };
    code.nearby(arm)
        .any(|id| match (code.kind(id), code.children(id)) {
            (Kind::Return | Kind::Break(_), &[value]) => {
                code.callee(value) != "Err"
                    && code.nearby(value).any(is_given)
                    && !code.speaks_of(value, "err")
            }
            _ => false,
        })
}
