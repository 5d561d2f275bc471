//! Rule 8: `after_done`.

use std::collections::HashSet;
use std::panic::catch_unwind;
use std::pin::pin;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::task::yield_now;
use tokio::time::{Instant, sleep};

use crate::probes::{Counter, HOUR, SECOND, alive_tasks};

#[test]
fn a_callback_runs_once_inside_the_cancel() {
    let (parent, parent_guard) = Context::background().with_cancel();
    let (child, guard) = parent.with_cancel();
    let calls = Counter::default();
    let handle = child.merge(&parent).after_done(calls.callback());
    parent_guard.cancel();
    assert_eq!(calls.get(), 1);
    guard.cancel();
    assert_eq!((calls.get(), handle.stop()), (1, false));

    let late = child.after_done(calls.callback());
    assert_eq!((calls.get(), late.stop()), (2, false));
}

#[test]
fn stopping_or_dropping_the_handle_frees_the_callback() {
    let (live, guard) = Context::background().with_cancel();
    let calls = Counter::default();
    for ctx in [live, Context::background()] {
        let handle = ctx.after_done(calls.callback());
        assert_eq!((handle.stop(), handle.stop()), (true, false));
        drop(ctx.after_done(calls.callback()));
        assert_eq!(calls.holders(), 0);
    }
    guard.cancel();
    assert_eq!(calls.get(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_runs_the_callback_on_the_runtime() {
    let (start, (ctx, _guard)) = (Instant::now(), Context::background().with_timeout(SECOND));
    let (sender, inbox) = mpsc::channel();
    let handle = ctx.after_done(move || sender.send(start.elapsed()).unwrap());
    sleep(HOUR).await;
    assert_eq!((inbox.try_recv(), handle.stop()), (Ok(SECOND), false));
}

#[test]
fn a_deadline_runs_the_callback_with_no_runtime() {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(5));
    let ((sender, inbox), seen) = (mpsc::channel(), ctx.clone());
    let _handle = ctx.after_done(move || sender.send(seen.is_done()).unwrap());
    assert_eq!(inbox.recv(), Ok(true));
}

#[tokio::test(start_paused = true)]
async fn only_a_callback_with_a_deadline_takes_a_task_and_not_for_longer_than_needed() {
    let calls = Counter::default();
    let (plain, _guard) = Context::background().with_cancel();
    let _handle = plain.after_done(calls.callback());
    assert_eq!(alive_tasks(), 0);

    let (timed, guard) = plain.with_timeout(HOUR);
    let [stopped, _fired] = [(); 2].map(|()| timed.after_done(calls.callback()));
    yield_now().await;
    assert!(stopped.stop());
    yield_now().await;
    assert_eq!((alive_tasks(), calls.get()), (1, 0));

    guard.cancel();
    assert_eq!(calls.get(), 1);
    yield_now().await;
    assert_eq!((alive_tasks(), calls.get()), (0, 1));
}

#[test]
fn a_panicking_callback_stops_nothing() {
    let (parent, guard) = Context::background().with_cancel();
    let (child, _guard) = parent.with_cancel();
    let (calls, wakes) = (Counter::default(), Counter::default());
    let _handles = [
        parent.after_done(|| panic!("a callback's bug")),
        parent.after_done(calls.callback()),
        child.after_done(calls.callback()),
    ];
    let mut done = pin!(child.done());
    assert!(wakes.poll(done.as_mut()).is_pending());

    // Dropping the guard while unwinding must not turn the two panics into an abort.
    let unwound = catch_unwind(move || {
        let _guard = guard;
        panic!("the owner's bug")
    });
    assert!(unwound.is_err());
    assert_eq!((calls.get(), wakes.get()), (2, 1));
}

#[test]
fn wakers_go_first_and_callbacks_in_the_order_they_came() {
    let (ctx, guard) = Context::background().with_cancel();
    let (log, wakes) = (Arc::new(Mutex::new(Vec::new())), Counter::default());
    let _handles = [1, 2, 3].map(|n| {
        let (log, wakes) = (log.clone(), wakes.clone());
        ctx.after_done(move || log.lock().unwrap().push((n, wakes.get())))
    });
    let mut done = pin!(ctx.done());
    assert!(wakes.poll(done.as_mut()).is_pending());
    guard.cancel();
    assert_eq!(*log.lock().unwrap(), [(1, 1), (2, 1), (3, 1)]);
}

#[tokio::test(start_paused = true)]
async fn once_the_deadline_has_passed_no_stop_or_drop_prevents_the_callback() {
    for (stopped, inherited) in [(true, true), (true, false), (false, true), (false, false)] {
        let (parent, _guard) = Context::background().with_timeout(SECOND);
        let (child, _guard) = parent.with_cancel();
        let (ctx, calls) = (if inherited { child } else { parent }, Counter::default());
        let handle = ctx.after_done(calls.callback());
        assert_eq!(ctx.done().await, Error::DeadlineExceeded);
        assert_eq!(calls.get(), 0, "this task has come first");

        assert!(!(stopped && handle.stop()));
        drop(handle);
        assert_eq!(calls.get(), 1);
        sleep(SECOND).await;
        assert_eq!((calls.get(), alive_tasks()), (1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn callbacks_under_one_deadline_share_a_task() {
    let (parent, _guard) = Context::background().with_timeout(SECOND);
    let (later, _later_guard) = Context::background().with_timeout(HOUR);
    let children = Vec::from_iter((0..500).map(|_| parent.with_cancel()));
    let contexts = children.iter().flat_map(|(child, _)| [child, &parent]);
    let calls = Counter::default();
    let mut handles = Vec::from_iter(contexts.map(|ctx| ctx.after_done(calls.callback())));
    let _later_handle = later.after_done(calls.callback());
    assert_eq!(alive_tasks(), 2);

    // The task does not belong to the callback that started it.
    drop(handles.remove(0));
    children[1].1.cancel();
    sleep(SECOND / 2).await;
    assert_eq!((calls.get(), alive_tasks()), (1, 2));
    sleep(SECOND).await;
    assert_eq!((calls.get(), alive_tasks()), (999, 1));
    assert!(!later.is_done());
}

#[tokio::test(start_paused = true)]
async fn a_callback_that_replaces_the_last_one_waits_for_the_deadline_too() {
    let (ctx, _guard) = Context::background().with_timeout(SECOND);
    let calls = Counter::default();
    drop(ctx.after_done(calls.callback()));
    let _handle = ctx.after_done(calls.callback());
    sleep(SECOND / 2).await;
    assert_eq!((ctx.check(), calls.get(), alive_tasks()), (Ok(()), 0, 1));
    sleep(SECOND).await;
    assert_eq!((calls.get(), alive_tasks()), (1, 0));
}

#[test]
fn callbacks_under_one_deadline_share_a_thread() {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(50));
    let (sender, inbox) = mpsc::channel();
    let _handles = Vec::from_iter((0..1000).map(|_| {
        let sender = sender.clone();
        ctx.after_done(move || sender.send(thread::current().id()).unwrap())
    }));
    let mut threads = HashSet::<_>::from_iter(inbox.iter().take(1000));
    // On a slow machine the deadline passes meanwhile. One callback may then start a
    // second thread, and the rest run here.
    threads.remove(&thread::current().id());
    assert!(threads.len() <= 2, "{} threads", threads.len());
}

#[tokio::test(start_paused = true)]
async fn a_callback_does_not_depend_on_the_runtime_of_another() {
    let (ctx, _guard) = Context::background().with_timeout(HOUR);
    let gone = tokio::runtime::Builder::new_current_thread().build();
    let (gone, calls) = (gone.unwrap(), Counter::default());
    let entered = gone.enter();
    let _stranded = ctx.after_done(|| {});
    drop(entered);
    gone.shutdown_background();

    let _handle = ctx.after_done(calls.callback());
    sleep(HOUR + SECOND).await;
    assert_eq!(calls.get(), 1);
}

#[test]
fn sixteen_callbacks_nest_and_deeper_ones_follow_inside_the_outermost_cancel() {
    // The second round shows that the first left nothing behind.
    for _ in 0..2 {
        let returned = Arc::new(Mutex::new(Vec::new()));
        let (mut ctx, first_guard) = Context::background().with_cancel();
        let _handles = Vec::from_iter((1..=20).map(|level| {
            let ((next, guard), returned) = (Context::background().with_cancel(), returned.clone());
            std::mem::replace(&mut ctx, next.clone()).after_done(move || {
                guard.cancel();
                returned.lock().unwrap().push((level, next.is_done()));
            })
        }));
        first_guard.cancel();
        let expected = (16..=20).chain((1..16).rev()).map(|level| (level, true));
        assert_eq!(*returned.lock().unwrap(), Vec::from_iter(expected));
    }
}
