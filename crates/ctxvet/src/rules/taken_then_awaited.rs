//! `taken-then-awaited`.

use crate::finding::Finding;
use crate::flow::Kind;
use crate::program::{Code, Interruption, What};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "taken-then-awaited",
    reports: "a raced future that takes an item and then awaits",
    page: "safety/messages",
    is_default: true,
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
