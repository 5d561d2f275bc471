//! `taken-then-awaited`.

use crate::finding::Finding;
use crate::flow::{Kind, is_among};
use crate::program::{Code, Effect, Interruption, What};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "taken-then-awaited",
    reports: "a raced future that takes an item and then awaits",
    page: "safety/messages",
    is_default: false,
    explanation: "
`recv` is cancel-safe, but a future that goes on to await something else is not. If it is dropped
at that second await, the item has left the channel and has reached nobody. A tick, and the news
that a watched value has changed, are used up in the same way.",
    bug: "
async fn serve(mut jobs: Receiver<Job>, mut beat: Interval) {
    loop {
        select! {
            () = async { let job = jobs.recv().await; run(job).await } => {}
            _ = beat.tick() => report(),
        }
    }
}",
    repair: "
async fn serve(mut jobs: Receiver<Job>, mut beat: Interval) {
    loop {
        select! {
            job = jobs.recv() => run(job).await,
            _ = beat.tick() => report(),
        }
    }
}",
};

pub fn check(code: Code, losses: &[Interruption], found: &mut Vec<Finding>) {
    for loss in losses {
        let (lost, cause, fix) = match loss.effect.what {
            What::Holds => (
                "the item that it has taken is lost",
                " while it holds the item",
                "only take the item in the raced future, and await in the handler; or store it in `self` before you await",
            ),
            // A timeout is meant to cut the work short.
            What::Owes if *code.kind(loss.at) == Kind::Select => (
                "the work for a tick or a change is left undone",
                " after it has used the wake-up",
                "only wait for the tick or the change in the raced future, and do the work in the handler",
            ),
            _ => continue,
        };
        if !serves_one_connection(code, loss) {
            found.extend(code.loss_finding(&RULE, loss, lost, cause, fix));
        }
    }
}

/// Finds a library's `recv` that holds an item across an await, and does not say so.
pub fn check_export(code: Code, found: &mut Vec<Finding>) {
    let function = code.function;
    let is_raced_by_custom = is_among(&function.name, "recv receive")
        && function.is_public
        && function.has_self()
        && function.documented.is_none()
        && code.is_in_library()
        && code.call_sites().next().is_none();
    let is_held = |it: &&Effect| it.what == What::Holds;
    if is_raced_by_custom && let Some(held) = code.own_effects().iter().find(is_held) {
        let mut finding = code.finding(
            &RULE,
            held.chain[0].node,
            format!("callers expect `{}` to be cancel-safe, but dropping it loses the item that it has taken", function.name),
            "store the item in `self` before you await, or say so in a `# Cancel safety` section",
        );
        finding.chain = code.chain(&held.chain, " while it holds the item");
        finding.assumption = Some("some caller drops the future");
        found.push(finding);
    }
}

/// Whether each turn lends the future a new connection, so that it is dropped only when that fails.
fn serves_one_connection(code: Code, loss: &Interruption) -> bool {
    let Some(round) = code.loop_around(loss.at) else {
        return false;
    };
    let lent = code
        .children(loss.future)
        .iter()
        .filter(|&&it| *code.kind(it) == Kind::Borrow);
    lent.filter_map(|&it| code.place(it))
        .filter(|it| code.is_declared_in(it.root, round))
        .filter_map(|it| code.variables[it.root].source)
        .any(|it| code.speaks_of(it, "channel connect"))
}
