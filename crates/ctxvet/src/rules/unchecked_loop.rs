//! `unchecked-loop`.
//!
//! A loop is reported when it is unbounded, mentions nothing that the context's end could reach it
//! through, and nothing outside it may be racing it against the context.

use std::mem;

use proc_macro2::Span;
use syn::visit::Visit;
use syn::{BinOp, Block, Expr, Stmt};

use crate::check::Walk;
use crate::finding::Finding;
use crate::flow::{Id, Kind, has_fragment};
use crate::macros::Branch;
use crate::names::{ItemPath, Ty};
use crate::program::{Code, TOKEN};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "unchecked-loop",
    reports: "an unbounded loop that never consults its context",
    page: "antipatterns/loops",
    is_default: true,
    explanation: "
Cancelling only sets a signal. A loop that never looks at it runs on, and a shutdown waits for it.",
    bug: "
async fn spool(ctx: &Context, queue: &mut Queue) -> Result<()> {
    ctx.check()?;
    loop {
        print(queue.next().await);
    }
}",
    repair: "
async fn spool(ctx: &Context, queue: &mut Queue) -> Result<()> {
    loop {
        print(ctx.run(queue.next()).await?);
    }
}",
};

/// Calls that wait without an `.await`.
const BLOCKING: [&str; 7] = [
    "accept",
    "blocking_recv",
    "park",
    "recv",
    "recv_timeout",
    "sleep",
    "wait",
];

/// Each takes one of a finite number of things.
const DRAINING: [&str; 6] = [
    "join_next",
    "next_entry",
    "pop",
    "pop_back",
    "pop_front",
    "try_recv",
];

/// Running totals for a function. A loop compares them before and after its body.
#[derive(Default)]
pub struct Flow {
    /// Mentions of a context, or of something linked to one.
    pub looks: usize,
    pub waits: usize,
    /// `break` and `return`.
    pub exits: usize,
    /// `?`.
    pub failures: usize,
    /// The context may be done by now, and a loop that can end is then cleaning up.
    after_end: bool,
    /// The function cancels a token, so the one it was given may be there for that.
    cancels: bool,
    /// Nobody keeps the value here, so a task spawned here cannot be aborted.
    in_discarded_value: bool,
    /// Code that runs later runs to its end, since it is spawned or returned.
    runs_unraced: bool,
    suspects: Vec<Suspect>,
}

struct Suspect {
    keyword: Span,
    given: (String, Ty),
    can_end: bool,
    /// Its condition parses or measures what is at hand, and does not wait.
    is_batch: bool,
    ends_with_channel: bool,
}

impl Walk<'_> {
    /// Also says whether `walk` met a context, or something linked to one.
    pub fn watching<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = self.body.flow.looks;
        let result = walk(self);
        (result, self.body.flow.looks > before)
    }

    pub fn function_body(&mut self, block: &Block) {
        // The whole body is one future: `async move { … }` or `Box::pin(async move { … })`.
        self.body.flow.runs_unraced = match &block.stmts[..] {
            [Stmt::Expr(Expr::Async(_), None)] => true,
            [Stmt::Expr(Expr::Call(call), None)] => {
                matches!(&*call.func, Expr::Path(it) if it.path.segments.iter().any(|it| it.ident == "pin"))
            }
            _ => false,
        };
        self.block(block);
        for suspect in mem::take(&mut self.body.flow.suspects) {
            let (name, ty) = suspect.given;
            let (run, check) = match ty {
                Ty::Token if self.body.flow.cancels => continue,
                Ty::Token => ("run_until_cancelled(…)", "is_cancelled()"),
                _ => ("run(…)", "check()?"),
            };
            // Stopping the senders and draining their channel is the usual way to shut down.
            let may_drain = ty == Ty::Token && suspect.ends_with_channel;
            self.report_assuming(
                may_drain.then_some("its channel stays open after the token is cancelled"),
                &RULE,
                suspect.keyword,
                format!("this loop never consults `{name}`, so cancelling cannot stop it"),
                format!("wait under `{name}.{run}`, or call `{name}.{check}` in each round"),
            );
        }
    }

    pub fn check_loop(&mut self, expression: &Expr) {
        let flow = &self.body.flow;
        let (waits, exits, suspects) = (flow.waits, flow.exits, flow.suspects.len());
        let (failures, after_end) = (flow.failures, flow.after_end);
        let (kind, looked) = self.watching(|walk| walk.scoped(|walk| walk.loop_parts(expression)));
        let flow = &mut self.body.flow;
        flow.after_end |= looked && kind.is_some();
        let (Some((keyword, has_condition)), Some(given)) = (kind, &self.body.given) else {
            return;
        };
        if looked {
            let inner = flow.suspects.split_off(suspects);
            flow.suspects
                .extend(inner.into_iter().filter(|it| !it.is_batch));
        }
        let can_finish = has_condition || flow.exits > exits;
        let can_end = can_finish || flow.failures > failures;
        // One that can finish and never waits is a computation or a retry, and most likely short.
        if looked || (can_finish && flow.waits == waits) || (can_end && after_end) {
            return;
        }
        // A token often stands for a later stage of the work than a loop that ends by itself.
        if given.1 == Ty::Token && !has_condition && can_finish {
            return;
        }
        // The loops inside it are part of the same mistake.
        flow.suspects.truncate(suspects);
        flow.suspects.push(Suspect {
            keyword,
            given: given.clone(),
            can_end,
            is_batch: is_batch(expression),
            ends_with_channel: ends_with_channel(expression),
        });
    }

    /// For an unbounded loop, returns its keyword and whether it has a condition.
    fn loop_parts(&mut self, expression: &Expr) -> Option<(Span, bool)> {
        match expression {
            Expr::Loop(it) => {
                self.visit_block(&it.body);
                (!counts_rounds(&it.body)).then_some((it.loop_token.span, false))
            }
            Expr::While(it) => {
                self.condition(&it.cond);
                self.visit_block(&it.body);
                let has_condition = !matches!(*it.cond, Expr::Lit(_));
                (!is_bound(&it.cond)).then_some((it.while_token.span, has_condition))
            }
            Expr::ForLoop(it) => {
                let (_, looked) = self.watching(|walk| walk.condition(&it.expr));
                self.bind(&it.pat, Ty::Unknown, looked);
                self.visit_block(&it.body);
                let is_endless = matches!(&*it.expr, Expr::Range(range) if range.end.is_none());
                (is_endless && !counts_rounds(&it.body)).then_some((it.for_token.span, false))
            }
            _ => None,
        }
    }

    /// Walks a closure or an async block, which whoever holds it may race against the context.
    pub fn deferred(&mut self, walk: impl FnOnce(&mut Self)) {
        let flow = &mut self.body.flow;
        let outer = (flow.waits, flow.exits, flow.failures, flow.after_end);
        let unraced = mem::take(&mut flow.runs_unraced);
        let detached = mem::take(&mut flow.in_discarded_value);
        let mut suspects = mem::take(&mut flow.suspects);
        let first_mention = self.body.variables.mention_count();

        let ((), looked) = self.watching(walk);
        if looked {
            self.body.variables.link_since(first_mention);
        }
        let flow = &mut self.body.flow;
        // A task that was not handed the context may be stopped by its handle or its channel.
        let is_certain = |it: &Suspect| unraced && (looked || (detached && !it.can_end));
        suspects.extend(flow.suspects.drain(..).filter(is_certain));
        flow.suspects = suspects;
        (flow.waits, flow.exits, flow.failures, flow.after_end) = outer;
        (flow.runs_unraced, flow.in_discarded_value) = (unraced, detached);
    }

    /// Walks an expression whose value nobody keeps.
    pub fn statement_value(&mut self, value: &Expr) -> Ty {
        let outer = mem::replace(
            &mut self.body.flow.in_discarded_value,
            matches!(value, Expr::Call(_)),
        );
        let ty = self.expression(value);
        self.body.flow.in_discarded_value = outer;
        ty
    }

    /// Walks the arguments of a call to `callee`, a method of `receiver` if it has one.
    pub fn around_call<T>(
        &mut self,
        callee: &str,
        receiver: Ty,
        arguments: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let spawns = callee.starts_with("spawn");
        let flow = &mut self.body.flow;
        flow.waits += usize::from(BLOCKING.contains(&callee));
        let outer = (flow.runs_unraced, flow.in_discarded_value);
        flow.runs_unraced = spawns || (outer.0 && callee == "pin");
        // A scope gives out no handles, and does not abort its tasks when its context ends.
        flow.in_discarded_value = (outer.1 && spawns) || receiver == Ty::Scope;
        let first_mention = self.body.variables.mention_count();

        let (result, looked) = self.watching(arguments);
        // `spawn(produce(ctx, sender))` ties the receiver to the context, as a callback ties
        // whatever it touches.
        if (spawns && looked) || callee == "after_done" {
            self.body.variables.link_since(first_mention);
        }
        let flow = &mut self.body.flow;
        (flow.runs_unraced, flow.in_discarded_value) = outer;
        result
    }

    /// `looks` is the total from before the receiver.
    pub fn note_method(&mut self, receiver: Ty, method: &str, looks: usize) {
        let flow = &mut self.body.flow;
        match (receiver, method) {
            (Ty::Context, "value") => flow.looks = looks,
            (_, "cancel" | "drop_guard" | "drop_guard_ref") => flow.cancels = true,
            // Most likely a token or a context whose type is not known.
            (_, "cancelled" | "is_cancelled" | "run_until_cancelled")
            | (_, "done" | "done_owned" | "is_done" | "check_with_cause") => flow.looks += 1,
            _ => {}
        }
    }

    pub fn awaited(&mut self, future: &Expr) -> Ty {
        let ty = self.condition(future);
        self.body.flow.waits += 1;
        self.body.flow.after_end |= is_end(future);
        ty.unwrapped()
    }

    pub fn maybe_after_end<T>(&mut self, maybe: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.flow.after_end;
        self.body.flow.after_end |= maybe;
        let result = walk(self);
        self.body.flow.after_end = outer;
        result
    }

    pub fn select(&mut self, branches: &[Branch]) {
        self.body.flow.waits += 1;
        let mut any_looked = false;
        for branch in branches {
            let mut head = branch.future.iter().chain(&branch.condition);
            let (_, looked) = self.watching(|it| {
                head.by_ref().for_each(|part| {
                    it.condition(part);
                })
            });
            any_looked |= looked;
            self.scoped(|walk| {
                if let Some(pattern) = &branch.pattern {
                    walk.bind(pattern, Ty::Unknown, looked);
                }
                walk.maybe_after_end(looked, |walk| {
                    walk.temporaries(false, |walk| walk.visit_expr(&branch.handler));
                });
            });
        }
        self.body.flow.after_end |= any_looked;
    }
}

fn is_batch(expression: &Expr) -> bool {
    let Expr::While(it) = expression else {
        return false;
    };
    let Expr::Let(test) = &*it.cond else {
        let mut measures = Measures(false);
        measures.visit_expr(&it.cond);
        return measures.0;
    };
    let value = match &*test.expr {
        Expr::Try(it) => &it.expr,
        _ => &test.expr,
    };
    match &**value {
        Expr::Call(_) => true,
        Expr::MethodCall(it) => !BLOCKING.iter().any(|name| it.method == name),
        _ => false,
    }
}

/// `while let Some(item) = channel.recv().await`.
fn ends_with_channel(expression: &Expr) -> bool {
    if let Expr::While(it) = expression
        && let Expr::Let(test) = &*it.cond
        && let Expr::Await(wait) = &*test.expr
        && let Expr::MethodCall(call) = &*wait.base
    {
        return call.args.is_empty() && (call.method == "recv" || call.method == "recv_async");
    }
    false
}

struct Measures(bool);

impl Visit<'_> for Measures {
    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.0 |= call.method == "len";
        syn::visit::visit_expr_method_call(self, call);
    }
}

fn is_end(future: &Expr) -> bool {
    matches!(future, Expr::MethodCall(it) if ["done", "done_owned", "cancelled"].iter().any(|name| it.method == name))
}

/// A comparison with a count or a time, or the next of a finite number of things.
fn is_bound(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(it) => match it.op {
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => true,
            BinOp::And(_) => is_bound(&it.left) || is_bound(&it.right),
            _ => false,
        },
        Expr::Let(it) => match &*it.expr {
            // An iterator, as a stream would be awaited.
            Expr::MethodCall(call) if call.method == "next" => true,
            other => is_bound(other),
        },
        Expr::Paren(it) => is_bound(&it.expr),
        Expr::Try(it) => is_bound(&it.expr),
        Expr::Await(it) => is_bound(&it.base),
        Expr::MethodCall(it) if it.method == "is_some" => is_bound(&it.receiver),
        Expr::MethodCall(it) => DRAINING.iter().any(|name| it.method == name),
        _ => false,
    }
}

/// Whether the body has an `if attempts > LIMIT { break }` of its own.
fn counts_rounds(body: &Block) -> bool {
    let leaves = |it: &Stmt| matches!(it, Stmt::Expr(Expr::Break(_) | Expr::Return(_), _));
    body.stmts.iter().any(|statement| {
        counts_attempt(statement)
            || matches!(statement, Stmt::Expr(Expr::If(it), _)
            if matches!(*it.cond, Expr::Binary(_))
                && is_bound(&it.cond)
                && it.then_branch.stmts.last().is_some_and(leaves))
    })
}

/// `attempts += 1`, which is compared with a limit somewhere.
fn counts_attempt(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Expr(Expr::Binary(it), _)
        if matches!((it.op, &*it.left), (BinOp::AddAssign(_), Expr::Path(count))
            if has_fragment(ItemPath::of(&count.path).last(), "attempt retry tries times")))
}

/// Finds a loop with no way out in a method whose `self` holds a token.
pub fn check_held_token(code: Code, found: &mut Vec<Finding>) {
    let mut loops = code
        .ids()
        .filter(|&it| *code.kind(it) == Kind::Loop && code.frame(it) == code.root());
    if code.function.is_async
        && code.function.has_self()
        && !code.is_stoppable()
        && let Some(endless) = loops.find(|&it| never_ends(code, it))
        && let [token, ..] = &code.own_fields(TOKEN)[..]
        && !code.speaks_of(code.root(), &format!("cancel {token}"))
    {
        found.push(code.finding(
            &RULE,
            endless,
            format!("this loop never consults `self.{token}`, so cancelling cannot stop it"),
            format!(
                "wait under `self.{token}.run_until_cancelled(…)`, and leave the loop on `None`"
            ),
        ));
    }
}

fn never_ends(code: Code, round: Id) -> bool {
    let reached = code.reach(&[code.entry(round)], |_| false);
    let leaves =
        |&it: &Id| it >= round || matches!(code.kind(it), Kind::Return | Kind::Try | Kind::Halt);
    reached.iter().any(|&it| code.suspends(it)) && !reached.iter().any(leaves)
}
