//! Uses every tokio and tokio-util name in the book's table of names.

use std::future::pending;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, thread};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::error::Elapsed;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

const HOUR: Duration = Duration::from_secs(3600);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    cancelling().await;
    deadlines().await;
    causes().await;
    values().await;
    callbacks().await;
    groups().await;
}

async fn cancelling() {
    let parent = CancellationToken::new();
    parent.child_token().cancel();
    drop(parent.clone());
    let after_child = parent.is_cancelled();
    parent.clone().cancel();
    parent.cancelled().await;
    let after_clone = parent.is_cancelled();
    println!("cancelled by a child or a drop: {after_child} | by a clone: {after_clone}");

    let token = CancellationToken::new();
    let guard = token.drop_guard_ref();
    let worker = tokio::spawn(token.clone().run_until_cancelled_owned(sleep(HOUR)));
    let (sender, receiver) = oneshot::channel();
    let both_at_once = async {
        sender.send("result").unwrap();
        drop(guard);
    };
    let (tie, ()) = tokio::join!(biased; token.run_until_cancelled(receiver), both_at_once);
    println!("dropping the guard cancels: {}", token.is_cancelled());
    println!("a tie in run_until_cancelled gives: {tie:?}");
    println!("in a task: {:?}", worker.await.unwrap());
}

async fn deadlines() {
    let parent_deadline = Instant::now() + HOUR;
    let (token, limit) = (CancellationToken::new(), 3 * HOUR);
    let work = |_: &CancellationToken, _: Instant| pending::<()>();
    // ANCHOR: deadline
    // Use the earlier of the two deadlines.
    let deadline = parent_deadline.min(Instant::now() + limit);
    // Make a child token, which is cancelled when `_guard` is dropped.
    let child = token.child_token();
    let _guard = child.clone().drop_guard();
    // Drop the work at the deadline, or at a cancel.
    let limited = timeout_at(deadline, work(&child, deadline));
    let result = child.run_until_cancelled(limited).await;
    // ANCHOR_END: deadline
    let cancelled = child.is_cancelled();
    println!("{result:?} | token cancelled: {cancelled}");

    let budget = deadline.saturating_duration_since(Instant::now());
    let mut started = false;
    let _ = timeout_at(deadline, async { started = true }).await;
    println!("budget: {budget:?} | work started after that: {started}");
    let far = Instant::now().checked_add(Duration::MAX);
    println!("now plus Duration::MAX: {far:?}");
}

async fn causes() {
    let (token, cause) = (CancellationToken::new(), Arc::new(OnceLock::new()));
    let _ = cause.set("the client left");
    token.cancel();
    println!("cause: {:?}", cause.get());

    let elapsed: Elapsed = timeout(HOUR, pending::<()>()).await.unwrap_err();
    let wrapped = io::Error::from(elapsed);
    let (kind, inner) = (wrapped.kind(), wrapped.get_ref());
    println!("Elapsed as an io::Error: {kind:?}, around {inner:?}");
}

async fn values() {
    tokio::task_local!(static TRACE_ID: u32);
    let read = || TRACE_ID.try_get().ok();
    let request = async { (read(), tokio::spawn(async move { read() }).await.unwrap()) };
    let (here, spawned) = TRACE_ID.scope(7, request).await;
    println!("trace: {here:?} | in a spawned task: {spawned:?}");
}

async fn callbacks() {
    let (token, request) = (CancellationToken::new(), CancellationToken::new());
    let f = || println!("the callback runs");
    // ANCHOR: callback
    let watched = token.clone();
    let hook = tokio::spawn(async move {
        watched.cancelled().await;
        f();
    });
    // ANCHOR_END: callback
    let withdrawn = tokio::spawn(token.clone().cancelled_owned());
    withdrawn.abort();
    let (runtime, awaited) = (Handle::current(), token.clone());
    let waiter = thread::spawn(move || runtime.block_on(awaited.cancelled()));

    token.cancel();
    println!("cancel has returned");
    hook.await.unwrap();
    waiter.join().unwrap();
    let first = tokio::select! {
        () = request.cancelled() => "request",
        () = token.cancelled() => "server",
    };
    let aborted = withdrawn.await.is_err();
    println!("merged: the {first} ended | aborted in time: {aborted}");
}

async fn groups() {
    let mut tasks = JoinSet::new();
    tasks.spawn(pending::<Result<(), &str>>());
    tasks.spawn(async { Err("no such user") });
    let first = tasks.join_next().await.unwrap().unwrap();
    println!("JoinSet: {first:?} | still running: {}", tasks.len());
    tasks.shutdown().await;
}
