//! Uses every `ctxtree` name in the book's table of names.

use std::future::pending;
use std::time::Duration;
use std::{io, thread};

use ctxtree::{Context, Error};
use tokio::sync::oneshot;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

const HOUR: Duration = Duration::from_secs(3600);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    cancelling().await;
    deadlines().await;
    causes().await;
    values();
    callbacks();
    groups().await;
    tokens();
}

// ctxvet: allow(todo-context) this program uses every name
async fn cancelling() {
    let (parent, guard) = Context::background().with_cancel();
    let (child, child_guard) = parent.with_cancel();
    child_guard.cancel();
    let (child, todo) = (child.done().await, Context::todo().check());
    println!("child: {child:?} | parent: {:?}", parent.check());
    println!("todo: {todo:?}");
    let watcher = tokio::spawn(parent.done_owned());
    let worker = tokio::spawn(parent.run_owned(pending::<()>()));

    let (sender, receiver) = oneshot::channel();
    let both_at_once = async {
        sender.send("result").unwrap();
        drop(guard);
    };
    let (tie, ()) = tokio::join!(biased; parent.run(receiver), both_at_once);
    println!("dropping the guard cancels: {}", parent.is_done());
    println!("a tie in run gives: {tie:?}");
    let (watcher, worker) = (watcher.await.unwrap(), worker.await.unwrap());
    println!("in tasks: {watcher:?} | {worker:?}");
}

async fn deadlines() {
    let (parent, _guard) = Context::background().with_deadline(Instant::now() + HOUR);
    let (child, _guard) = parent.with_timeout(Duration::MAX);
    let inherited = child.deadline() == parent.deadline();
    println!("inherited: {inherited} | budget: {:?}", child.remaining());

    let timed_out = child.sleep(2 * HOUR).await == Err(Error::DeadlineExceeded);
    let mut started = false;
    let _ = child.run(async { started = true }).await;
    println!("timed out: {timed_out} | work started after that: {started}");
}

async fn causes() {
    let root = Context::background();
    let (ctx, guard) = root.with_cancel();
    guard.cancel_with("the client left");
    println!("cause: {}", ctx.cause().unwrap());

    let checked = ctx.check_with_cause().unwrap_err();
    let ran = ctx.run(pending::<()>()).with_cause().await.unwrap_err();
    println!("returned: {checked} | {ran} | {:?}", Error::find(&ran));

    let wrapped = io::Error::other(ctx.check().unwrap_err());
    let found = Error::find(&wrapped) == Some(Error::Canceled);
    println!("wrapped is Canceled: {found}");

    let (first, _guard) = root.with_timeout_cause(Duration::ZERO, "too slow");
    let (second, _guard) = root.with_deadline_cause(Instant::now(), "too slow");
    let [first, second] = [first, second].map(|ctx| ctx.cause().unwrap());
    println!("deadline causes: {first} | {second}");
}

fn values() {
    struct TraceId(u32);
    let (ctx, guard) = Context::background().with_value(TraceId(7)).with_cancel();
    guard.cancel();
    let detached = ctx.without_cancel();
    let TraceId(id) = detached.value::<TraceId>().unwrap();
    println!("detached: {:?} | trace {id}", detached.check());
}

fn callbacks() {
    let (server, shutdown) = Context::background().with_cancel();
    let (request, _guard) = Context::background().with_cancel();
    let work = request.merge(&server);
    let hook = work.after_done(|| println!("the callback runs"));
    drop(work.after_done(|| println!("a dropped callback runs")));
    let waiter = thread::spawn(move || work.wait());
    shutdown.cancel();
    println!("cancel has returned");
    let merged = waiter.join().unwrap();
    println!("merged: {merged:?} | stopped in time: {}", hook.stop());
}

async fn groups() {
    let mut scope = Context::background().scope::<Error, &str>();
    scope.spawn(|ctx| async move { Ok(ctx.done().await) });
    scope.spawn(|_| async { Err("no such user") });
    println!("scope: {:?}", scope.await);
}

fn tokens() {
    // ANCHOR: tokens
    let shutdown = CancellationToken::new();
    let ctx = Context::background().with_token(&shutdown);
    let (token, _handle) = ctx.to_token();
    shutdown.cancel();
    // ANCHOR_END: tokens
    let (from, to) = (ctx.check(), token.is_cancelled());
    println!("from a token: {from:?} | to a token: cancelled {to}");
}
