//! Cancels each wait for a task, a timer or a cancellation, and looks at what was lost.

#[path = "parts/probe.rs"]
mod probe;

use std::future::pending;
use std::time::Duration;

use ctxtree::Context;
use probe::{cancel_after, not_safe, now, safe, waiting};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep, sleep_until, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

const SECOND: Duration = Duration::from_secs(1);

/// Cancels a future that has waited for one second.
async fn cancel_later(future: impl Future) {
    let _future = waiting(future);
    sleep(SECOND).await;
}

async fn tasks() {
    let mut task = tokio::spawn(async { 7 });
    cancel_later(&mut task).await;
    safe("Awaiting a `&mut JoinHandle`", task.await.ok() == Some(7));

    let (finish, finished) = oneshot::channel();
    cancel_later(tokio::spawn(async {
        sleep(SECOND * 2).await;
        finish.send(())
    }))
    .await;
    not_safe(
        "Awaiting a `JoinHandle`",
        finished.await.is_ok(),
        "The task's output, because the handle is dropped too. The task keeps running",
        "Await `&mut handle`",
    );

    let mut set = JoinSet::new();
    set.spawn(async { 7 });
    cancel_later(set.join_next()).await;
    safe(
        "`JoinSet::join_next`",
        matches!(set.join_next().await, Some(Ok(7))),
    );

    let (finish, finished) = oneshot::channel();
    set.spawn(async {
        sleep(SECOND * 2).await;
        finish.send(()).map_or(0, |()| 7)
    });
    cancel_later(set.join_all()).await;
    not_safe(
        "`JoinSet::join_all`",
        finished.await.is_err(),
        "The outputs of all the tasks. Unfinished tasks are aborted",
        "Call `join_next` in a loop",
    );
}

async fn timers() {
    let start = Instant::now();
    cancel_later(sleep(SECOND * 3)).await;
    sleep(SECOND * 3).await;
    not_safe(
        "`sleep`",
        start.elapsed() == SECOND * 4,
        "The time waited so far. A new call starts from zero",
        "Use `sleep_until` with a fixed deadline, or an `Interval`",
    );

    let start = Instant::now();
    cancel_later(timeout(SECOND * 3, pending::<()>())).await;
    _ = timeout(SECOND * 3, pending::<()>()).await;
    not_safe(
        "`timeout`",
        start.elapsed() == SECOND * 4,
        "The time waited so far. The future inside is dropped too",
        "Use `timeout_at` with a fixed deadline",
    );

    let deadline = Instant::now() + SECOND * 3;
    cancel_later(sleep_until(deadline)).await;
    sleep_until(deadline).await;
    safe("`sleep_until`", Instant::now() == deadline);

    let mut ticks = interval(SECOND);
    let first = ticks.tick().await;
    cancel_later(ticks.tick()).await;
    safe("`Interval::tick`", ticks.tick().await == first + SECOND);
}

fn cancellations() {
    let token = CancellationToken::new();
    cancel_after(token.cancelled(), || token.cancel());
    safe(
        "`CancellationToken::cancelled`",
        now(token.cancelled()).is_some(),
    );

    let (ctx, guard) = Context::background().with_cancel();
    cancel_after(ctx.done(), || guard.cancel());
    safe("`Context::done`", now(ctx.done()).is_some());
}

type Inner<'a> = std::pin::Pin<Box<dyn Future<Output = ()> + 'a>>;

/// The row of a wrapper, which is tried around a `recv` and around a `send`.
fn wrapper(operation: &str, wrap: impl AsyncFn(Inner<'_>)) {
    let (sender, mut receiver) = mpsc::channel(1);
    let recv = Box::pin(async { _ = receiver.recv().await });
    cancel_after(wrap(recv), || sender.try_send(1).unwrap());
    let send = Box::pin(async { _ = sender.send(2).await });
    let kept = cancel_after(wrap(send), || receiver.try_recv());
    assert!(kept == Ok(1) && receiver.is_empty(), "{operation}");
    println!(
        "{operation} | it depends | Whatever the future inside loses | Look up the future inside"
    );
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    probe::table(async {
        tasks().await;
        timers().await;
        cancellations();
        let (token, (ctx, _guard)) = (
            CancellationToken::new(),
            Context::background().with_cancel(),
        );
        wrapper("`timeout_at`", async |inner| {
            _ = timeout_at(Instant::now() + SECOND, inner).await
        });
        wrapper("`CancellationToken::run_until_cancelled`", async |inner| {
            token.run_until_cancelled(inner).await;
        });
        wrapper("`Context::run`", async |inner| _ = ctx.run(inner).await);
    })
    .await;
}
