//! `half-read`.

use crate::finding::Finding;
use crate::flow::{Id, Kind, Safety, is_among};
use crate::program::{Code, Effect, Interruption, Race, Rival, What};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "half-read",
    reports: "a read, write or send that is dropped halfway, on a stream that is used again",
    page: "safety/index",
    is_default: false,
    explanation: "
`read_exact`, `read_line`, `write_all`, a `send` that owns its value, and two reads in turn all keep
their progress in the future. When a `select!` or a timeout drops it, that progress is lost, and
the next read starts in the middle of a message.",
    bug: "
async fn serve(mut socket: TcpStream, mut beat: Interval) {
    let mut frame = [0; 64];
    loop {
        select! {
            _ = socket.read_exact(&mut frame) => handle(&frame),
            _ = beat.tick() => report(),
        }
    }
}",
    repair: "
async fn serve(socket: TcpStream, mut beat: Interval) {
    let mut frames = FramedRead::new(socket, LengthDelimitedCodec::new());
    loop {
        select! {
            frame = frames.next() => handle(frame),
            _ = beat.tick() => report(),
        }
    }
}",
};

pub fn check(code: Code, losses: &[Interruption], found: &mut Vec<Finding>) {
    for loss in losses {
        let (lost, cause, fix, page) = match loss.effect.what {
            What::HalfRead => (
                "the bytes that it has read are lost",
                ", which keeps what it has read in the future",
                "read into a buffer that outlives the future, as `FramedRead` and `lines()` do, or read in a task of its own",
                RULE.page,
            ),
            What::HalfWrite => (
                "nobody knows how much it has written",
                ", which may have written a part",
                "keep the unsent bytes outside the future and use `write_all_buf`, or give the stream up",
                "safety/writes",
            ),
            What::Declared => (
                "its progress is lost",
                ", which is declared not to be cancel-safe",
                "pin the future outside the loop and poll `&mut` it, or run it in a task of its own",
                RULE.page,
            ),
            _ => continue,
        };
        if let Some(mut finding) = code.loss_finding(&RULE, loss, lost, cause, fix) {
            finding.page = page;
            found.push(finding);
        }
    }
}

/// Finds a function whose docs call it cancel-safe, though it awaits a read that tokio's do not.
pub fn check_promise(code: Code, found: &mut Vec<Finding>) {
    if code.function.documented != Some(Safety::Safe) {
        return;
    }
    let is_own_read =
        |it: &&Effect| it.what == What::HalfRead && !code.is_resolved(it.chain[0].node);
    if let Some(read) = code.own_effects().iter().find(is_own_read) {
        let name = &code.function.name;
        let mut finding = code.finding(
            &RULE,
            read.chain[0].node,
            format!("`{name}` is documented as cancel-safe, but dropping it loses the bytes that it has read"),
            "read into a buffer that outlives the future, or correct the docs",
        );
        finding.chain = code.chain(&read.chain, ", which keeps what it has read in the future");
        found.push(finding);
    }
}

/// Finds a `send` that owns its message, in a `select!` that goes on without it.
pub fn check_sends(code: Code, races: &[Race], found: &mut Vec<Finding>) {
    for race in races.iter().filter(|it| *code.kind(it.at) == Kind::Select) {
        let Some(round) = code.loop_around(race.at) else {
            continue;
        };
        let goes_on = || {
            (race.rivals.iter())
                .any(|(rival, after)| *rival != Rival::Stop && code.comes_back(after, race.at))
        };
        for send in code
            .parts_of(race.future)
            .into_iter()
            .filter(|it| code.subtree(round).contains(it))
        {
            if let ("send" | "feed" | "send_async", &[_, message]) =
                (code.callee(send), code.children(send))
                && code.declared_safety(send).is_none()
                && let made = mapped_from(code, send)
                && code.loop_around(made.unwrap_or(send)) == Some(round)
                && is_only_copy(code, made.unwrap_or(message), round, 3)
                && goes_on()
            {
                let mut finding = code.finding(
                    &RULE,
                    send,
                    "when another branch wins, this `send` is dropped with its message, and the loop goes on",
                    "wait for room with `reserve()`, and take the message only once you hold the permit",
                );
                finding.page = "safety/messages";
                finding
                    .chain
                    .push(code.link(code.site(race.at), "`select!` can drop it"));
                found.push(finding);
            }
        }
    }
}

/// `queue.pop()` in `queue.pop().map(|it| out.send(it))`.
fn mapped_from(code: Code, send: Id) -> Option<Id> {
    let map = code
        .parent(code.frame(send))
        .filter(|&it| code.callee(it) == "map")?;
    Some(code.children(map)[0])
}

/// Whether a message was taken from somewhere, and is not made afresh or copied for each attempt.
fn is_only_copy(code: Code, message: Id, round: Id, lets: usize) -> bool {
    match (code.kind(message), code.children(message)) {
        (&Kind::Variable(var), _) => {
            let source = code.variables[var]
                .source
                .filter(|_| lets > 0 && code.is_declared_in(var, round));
            source.is_some_and(|it| is_only_copy(code, it, round, lets - 1))
        }
        _ if is_among(
            code.callee(message),
            "pop pop_front pop_back take recv try_recv next remove drain split_off",
        ) =>
        {
            true
        }
        _ if is_among(
            code.callee(message),
            "clone cloned copied to_vec to_owned to_string len",
        ) =>
        {
            false
        }
        (Kind::Borrow | Kind::Async | Kind::Closure, _) => false,
        (_, parts) => parts.iter().any(|&it| is_only_copy(code, it, round, lets)),
    }
}
