//! The task scope.

use std::future::{Ready, pending};
use std::pin::pin;

use ctxtree::{Cause, Context, Error, Scope};
use tokio::time::{Instant, sleep};

use crate::probes::{Counter, HOUR, OnDrop, SECOND, alive_tasks, cause_of};

/// A task that takes a second to clean up after a cancel, and then fails.
fn spawn_slow_to_stop(scope: &mut Scope<(), &'static str>, stopped: &Counter) {
    let stopped = stopped.callback();
    scope.spawn(|ctx| async move {
        ctx.done().await;
        sleep(SECOND).await;
        stopped();
        Err("cancelled")
    });
}

#[tokio::test(start_paused = true)]
async fn outputs_come_in_the_order_of_spawning_and_the_context_ends_with_the_scope() {
    let (parent, _guard) = Context::background().with_cancel();
    let mut scope = parent.scope::<_, Error>();
    for seconds in [3, 0, 2, 1] {
        scope.spawn(
            move |ctx| async move { ctx.run(sleep(SECOND * seconds)).await.map(|()| seconds) },
        );
        sleep(SECOND / 10).await;
    }
    let ctx = scope.context().clone();
    assert_eq!(scope.await, Ok(vec![3, 0, 2, 1]));
    assert!(ctx.is_done() && !parent.is_done());
    assert_eq!(parent.scope::<(), Error>().await, Ok(vec![]));
}

#[tokio::test(start_paused = true)]
async fn the_first_error_cancels_the_rest_and_is_returned_when_all_have_ended() {
    let (mut scope, stopped) = (Context::background().scope(), Counter::default());
    spawn_slow_to_stop(&mut scope, &stopped);
    spawn_slow_to_stop(&mut scope, &stopped);
    scope.spawn(|_| async { Err("first") });

    // Nobody is awaiting the scope yet.
    scope.context().done().await;
    assert_eq!(
        cause_of(scope.context()),
        "a task in the scope failed: first"
    );
    assert_eq!(stopped.get(), 0);
    assert_eq!(
        (scope.await, stopped.get(), alive_tasks()),
        (Err("first"), 2, 0)
    );
}

#[tokio::test(start_paused = true)]
async fn a_panic_cancels_the_rest_and_resumes_when_all_have_ended() {
    for in_the_closure in [true, false] {
        let (mut scope, stopped) = (Context::background().scope(), Counter::default());
        spawn_slow_to_stop(&mut scope, &stopped);
        match in_the_closure {
            true => scope.spawn(|_| -> Ready<_> { panic!("a task's bug") }),
            false => scope.spawn(|_| async { panic!("a task's bug") }),
        }
        let ctx = scope.context().clone();
        let panic = tokio::spawn(scope.join()).await.unwrap_err().into_panic();
        assert_eq!(
            (panic.downcast_ref(), stopped.get()),
            (Some(&"a task's bug"), 1)
        );
        assert_eq!(cause_of(&ctx), "a task in the scope panicked");
    }
}

#[tokio::test(start_paused = true)]
async fn dropping_the_scope_or_its_future_cancels_and_aborts() {
    for polled in [false, true] {
        let (mut scope, drops) = (
            Context::background().scope::<(), Error>(),
            Counter::default(),
        );
        let held = OnDrop::new(drops.callback());
        scope.spawn(|_| async move {
            let _held = held;
            pending().await
        });
        sleep(SECOND).await;
        let ctx = scope.context().clone();
        match polled {
            true => assert!(Counter::default().poll(pin!(scope.join())).is_pending()),
            false => drop(scope),
        }
        assert!(ctx.is_done());
        sleep(SECOND).await;
        assert_eq!((drops.get(), alive_tasks()), (1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn the_parents_deadline_reaches_running_and_waiting_tasks() {
    let (start, (parent, _guard)) = (Instant::now(), Context::background().with_timeout(SECOND));
    let mut scope = parent.scope_with_limit(1);
    for _ in 0..3 {
        scope.spawn(|ctx| async move { ctx.run(sleep(HOUR)).await });
    }
    assert_eq!(
        (scope.await, start.elapsed()),
        (Err(Error::DeadlineExceeded), SECOND)
    );
}

#[tokio::test(start_paused = true)]
async fn the_limit_holds_and_any_size_is_valid() {
    for (limit, seconds) in [(1, 6), (2, 3), (5, 2), (usize::MAX - 1, 1)] {
        let (start, mut scope) = (
            Instant::now(),
            Context::background().scope_with_limit(limit),
        );
        for _ in 0..6 {
            scope.spawn(|ctx| async move { ctx.run(sleep(SECOND)).await });
        }
        assert_eq!(
            (scope.await, start.elapsed()),
            (Ok(vec![(); 6]), SECOND * seconds)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn tasks_waiting_their_turn_never_start_after_a_failure() {
    let mut scope = Context::background().scope_with_limit::<(), _>(1);
    scope.spawn(|_| async { Err("first") });
    scope.spawn(|_| async { panic!("started") });
    assert_eq!(scope.await, Err("first"));
}

#[tokio::test(start_paused = true)]
async fn ready_keeps_no_more_tasks_than_the_limit() {
    let (start, mut scope) = (Instant::now(), Context::background().scope_with_limit(3));
    for _ in 0..12 {
        scope.ready().await;
        scope.spawn(|ctx| async move { ctx.run(sleep(SECOND)).await });
        assert!(alive_tasks() <= 3);
    }
    assert_eq!(
        (scope.await, start.elapsed()),
        (Ok(vec![(); 12]), SECOND * 4)
    );
}

#[test]
#[should_panic(expected = "a limit of 0")]
fn a_limit_of_zero_is_refused() {
    drop(Context::background().scope_with_limit::<(), Error>(0));
}

#[tokio::test(start_paused = true)]
async fn a_loop_that_stops_at_the_deadline_is_no_success() {
    let (parent, _guard) = Context::background().with_timeout(SECOND * 5 / 2);
    let mut scope = parent.scope_with_limit(8);
    for row in 0..1000 {
        scope.ready().await;
        if scope.context().is_done() {
            break;
        }
        scope.spawn(move |_| async move {
            sleep(SECOND).await;
            Ok(row)
        });
    }
    assert_eq!(scope.await, Err(Error::DeadlineExceeded));
}

#[tokio::test(start_paused = true)]
async fn tasks_waiting_their_turn_never_start_after_the_parent_has_ended() {
    let timeout = SECOND * 3 / 2;
    let (start, (parent, _guard)) = (Instant::now(), Context::background().with_timeout(timeout));
    let (mut scope, starts) = (parent.scope_with_limit(2), Counter::default());
    for _ in 0..1000 {
        let started = starts.callback();
        scope.spawn(|_| async {
            started();
            sleep(SECOND).await;
            Ok(())
        });
    }
    assert_eq!(
        (scope.await, starts.get(), start.elapsed()),
        (Err(Error::DeadlineExceeded), 4, SECOND * 2)
    );
}

#[tokio::test(start_paused = true)]
async fn under_a_done_context_nothing_starts_and_any_scope_fails() {
    let (parent, guard) = Context::background().with_cancel();
    guard.cancel_with("the client left");
    for (limit, tasks) in [(1, 0), (1, 3), (usize::MAX, 0), (usize::MAX, 3)] {
        let mut scope = parent.scope_with_limit::<(), _>(limit);
        (0..tasks).for_each(|_| scope.spawn(|_| -> Ready<_> { panic!("started") }));
        assert_eq!(scope.await, Err(Error::Canceled));
    }
    assert_eq!(parent.scope::<(), _>().await, Err("context canceled"));
    assert_eq!(
        parent.scope::<(), String>().await.unwrap_err(),
        "context canceled"
    );
    let cause = parent.scope::<(), Cause>().with_cause().await.unwrap_err();
    assert_eq!(cause.to_string(), "the client left");
}

#[tokio::test(start_paused = true)]
async fn an_end_during_the_wait_fails_no_scope_whose_tasks_all_succeed() {
    for (idle, expected) in [
        (SECOND / 2, Ok(vec![7])),
        (HOUR, Err(Error::DeadlineExceeded)),
    ] {
        let (parent, _guard) = Context::background().with_timeout(SECOND);
        let mut scope = parent.scope();
        scope.spawn(|ctx| async move {
            ctx.done().await;
            Ok(7)
        });
        sleep(idle).await;
        assert_eq!(scope.await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_tasks_error_comes_before_the_contexts() {
    let (parent, _guard) = Context::background().with_timeout(SECOND);
    let mut scope = parent.scope_with_limit(1);
    spawn_slow_to_stop(&mut scope, &Counter::default());
    scope.spawn(|_| async { Ok(()) });
    sleep(HOUR).await;
    assert_eq!(scope.await, Err("cancelled"));
}

#[tokio::test]
async fn each_task_runs_in_the_span_that_it_was_spawned_in() {
    let _subscriber = tracing::subscriber::set_default(tracing_subscriber::registry());
    let mut scope = Context::background().scope_with_limit::<_, Error>(1);
    let spans = [tracing::info_span!("first"), tracing::info_span!("second")];
    for span in &spans {
        let _entered = span.enter();
        scope.spawn(|_| async {
            tokio::task::yield_now().await;
            Ok(tracing::Span::current().metadata().map(|span| span.name()))
        });
    }
    assert_eq!(scope.await, Ok(vec![Some("first"), Some("second")]));
}
