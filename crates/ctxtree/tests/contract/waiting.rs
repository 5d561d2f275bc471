//! Rules 6 and 7: `done`, `run` and `wait`.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::{Instant, advance, sleep};

use crate::probes::{Counter, HOUR, OnDrop, SECOND, alive_tasks, cause_of};

#[test]
fn done_needs_no_runtime_without_a_deadline_and_wakes_only_the_latest_waker() {
    let (parent, guard) = Context::background().with_cancel();
    let (ctx, _guard) = parent.with_cancel();
    let (old, new, mut done) = (Counter::default(), Counter::default(), pin!(ctx.done()));
    for waker in [&old, &old, &new, &new] {
        assert!(waker.poll(done.as_mut()).is_pending());
    }
    assert_eq!(old.holders(), 0);
    guard.cancel();
    assert_eq!((old.get(), new.get()), (0, 1));
    assert_eq!(new.poll(done), Poll::Ready(Error::Canceled));
}

#[test]
fn done_on_the_background_stays_pending() {
    let (ctx, wakes) = (Context::background(), Counter::default());
    assert!(wakes.poll(pin!(ctx.done())).is_pending());
}

#[tokio::test(start_paused = true)]
async fn done_wakes_at_the_deadline_and_takes_no_task() {
    let (start, (parent, _guard)) = (Instant::now(), Context::background().with_timeout(SECOND));
    let (ctx, _guard) = parent.with_timeout(HOUR);
    assert_eq!(ctx.done().await, Error::DeadlineExceeded);
    assert_eq!((start.elapsed(), alive_tasks()), (SECOND, 0));
}

#[tokio::test(start_paused = true)]
async fn an_abandoned_or_finished_future_gives_back_its_waker_and_timer() {
    let (ctx, guard) = Context::background().with_timeout(HOUR);
    let wakes = Counter::default();
    assert!(wakes.poll(pin!(ctx.done())).is_pending());
    assert_eq!(wakes.holders(), 0, "abandoned");

    let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
    let mut run = pin!(ctx.run(poll_fn(|_| polls.next().unwrap())));
    assert!(wakes.poll(run.as_mut()).is_pending());
    assert_eq!(wakes.poll(run.as_mut()), Poll::Ready(Ok(())));
    assert_eq!(wakes.holders(), 0, "finished by its future");

    let mut done = pin!(ctx.done());
    assert!(wakes.poll(done.as_mut()).is_pending());
    guard.cancel();
    assert!(wakes.poll(done.as_mut()).is_ready());
    assert_eq!(wakes.holders(), 0, "finished by a cancel");
}

#[tokio::test(start_paused = true)]
async fn work_under_a_done_context_is_polled_zero_times() {
    // ctxvet: allow(lost-guard) the test needs a cancelled context
    let (cancelled, _) = Context::background().with_cancel();
    let (expired, _guard) = Context::background().with_timeout(Duration::ZERO);
    for ctx in [cancelled, expired] {
        let work = poll_fn(|_| -> Poll<()> { panic!("polled") });
        assert_eq!(ctx.run(work).await, ctx.check());
    }
}

#[tokio::test(start_paused = true)]
async fn the_context_wins_a_tie_in_run() {
    let (ctx, _guard) = Context::background().with_timeout(SECOND);
    assert_eq!(ctx.run(sleep(SECOND)).await, Err(Error::DeadlineExceeded));
}

#[test]
fn run_drops_the_future_before_it_returns() {
    let (ctx, guard) = Context::background().with_cancel();
    let (wakes, drops) = (Counter::default(), Counter::default());
    let held = OnDrop::new(drops.callback());
    let mut run = pin!(ctx.run(async move {
        let _held = held;
        pending::<()>().await
    }));
    assert!(wakes.poll(run.as_mut()).is_pending());
    guard.cancel();
    assert_eq!((wakes.get(), drops.get()), (1, 0));
    assert_eq!(wakes.poll(run.as_mut()), Poll::Ready(Err(Error::Canceled)));
    assert_eq!(drops.get(), 1);
}

#[test]
fn run_keeps_a_result_that_came_as_the_context_ended() {
    let (ctx, guard) = Context::background().with_cancel();
    let run = ctx.run(async move {
        guard.cancel();
        7
    });
    assert_eq!(Counter::default().poll(pin!(run)), Poll::Ready(Ok(7)));
}

#[test]
fn run_notices_a_cancel_made_during_a_pending_poll() {
    let (ctx, guard) = Context::background().with_cancel();
    let run = ctx.run(async {
        guard.cancel();
        pending::<()>().await
    });
    assert_eq!(
        Counter::default().poll(pin!(run)),
        Poll::Ready(Err(Error::Canceled))
    );
}

#[tokio::test]
async fn work_ends_with_the_request_or_the_server_and_takes_no_task() {
    for who in ["request", "server"] {
        let (request, request_guard) = Context::background().with_cancel();
        let (server, server_guard) = Context::background().with_cancel();
        let (ctx, wakes) = (request.merge(&server), Counter::default());
        let mut work = pin!(ctx.run(pending::<()>()));
        assert!(wakes.poll(work.as_mut()).is_pending());
        assert_eq!(alive_tasks(), 0);

        let guard = if who == "request" {
            &request_guard
        } else {
            &server_guard
        };
        guard.cancel_with(who);
        assert_eq!((wakes.get(), cause_of(&ctx)), (1, who.into()));
        assert_ne!(request.is_done(), server.is_done());
    }
}

#[test]
fn wait_returns_at_the_deadline_with_no_runtime() {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(5));
    assert_eq!(ctx.wait(), Error::DeadlineExceeded);
    assert!(Instant::now() >= ctx.deadline().unwrap());
}

#[tokio::test(start_paused = true)]
async fn wait_goes_by_real_time_when_the_clock_is_paused() {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(5));
    assert_eq!(ctx.wait(), Error::DeadlineExceeded);
    assert_eq!(ctx.check(), Err(Error::DeadlineExceeded));

    let (ctx, _guard) = Context::background().with_timeout(HOUR);
    advance(HOUR).await;
    assert_eq!(
        ctx.wait(),
        Error::DeadlineExceeded,
        "what is done is not waited for"
    );
}

#[tokio::test(start_paused = true)]
async fn the_owned_forms_outlive_the_handle_that_they_came_from() {
    let token = tokio_util::sync::CancellationToken::new();
    let ctx = Context::from(token.clone());
    let done = tokio::spawn(ctx.done_owned());
    let [quick, slow] = [SECOND, HOUR].map(|time| tokio::spawn(ctx.run_owned(sleep(time))));
    drop(ctx);
    assert_eq!(quick.await.unwrap(), Ok(()));
    assert!(!done.is_finished());
    token.cancel();
    assert_eq!(slow.await.unwrap(), Err(Error::Canceled));
    assert_eq!(done.await.unwrap(), Error::Canceled);
}

#[tokio::test(start_paused = true)]
async fn a_sleep_ends_with_its_time_or_the_context() {
    let (start, (ctx, _guard)) = (Instant::now(), Context::background().with_timeout(HOUR));
    assert_eq!((ctx.sleep(SECOND).await, start.elapsed()), (Ok(()), SECOND));
    for time in [Duration::MAX, Duration::ZERO] {
        let slept = ctx.sleep(time).await;
        assert_eq!(
            (slept, start.elapsed()),
            (Err(Error::DeadlineExceeded), HOUR)
        );
    }
}
