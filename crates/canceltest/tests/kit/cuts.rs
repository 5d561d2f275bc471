//! Where it cuts.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::future::{pending, ready};
use std::sync::Arc;

use canceltest::{Cut, Options, cancel_safe, every_await};
use ctxtree::Context;
use tokio::io::{AsyncReadExt, copy, repeat, sink};
use tokio::sync::{Mutex, mpsc};
use tokio::task::coop::{has_budget_remaining, unconstrained};
use tokio::task::yield_now;
use tokio::time::{Instant, sleep};
use tokio::{join, select};
use tokio_util::sync::CancellationToken;

use crate::verdict::*;

/// How many steps had begun in each run that was cancelled.
fn steps_reached(steps: usize, step: impl AsyncFn(usize)) -> Vec<usize> {
    let mut reached = Vec::new();
    ONCE.every_await(async |cut| {
        let mut begun = 0;
        let finished = cut.run(async {
            while begun < steps {
                begun += 1;
                step(begun).await;
            }
        });
        if finished.await.is_none() {
            reached.push(begun);
        }
    });
    reached
}

#[test]
fn a_wait_is_cut_as_it_begins_and_as_it_ends() {
    assert_eq!(
        steps_reached(3, async |_| sleep(secs(1)).await),
        [1, 2, 3, 1, 2, 3]
    );
    assert_eq!(
        steps_reached(3, async |_| yield_now().await),
        [1, 2, 3, 1, 2, 3]
    );
}

#[test]
fn each_ready_await_is_cut_past_the_end_of_a_budget() {
    let lock = Mutex::new(());
    let reached = steps_reached(300, async |_| drop(lock.lock().await));
    assert_eq!(BTreeSet::from_iter(reached), (1..=300).collect());
}

#[test]
fn every_mix_of_awaits_is_cut_at_each() {
    let lock = Mutex::new(());
    for mix in 0..4_usize.pow(4) {
        let reached = steps_reached(4, async |step| match mix >> (2 * (step - 1)) & 3 {
            0 => drop(lock.lock().await),
            1 => sleep(secs(1)).await,
            2 => yield_now().await,
            _ => select! {
                _ = lock.lock() => {}
                () = sleep(secs(1)) => {}
            },
        });
        assert_eq!(BTreeSet::from_iter(reached), (1..=4).collect(), "{mix:08b}");
    }
}

#[test]
fn an_operation_that_needs_several_units_at_once_is_not_starved() {
    let step = async |_| drop(copy(&mut repeat(0).take(20_000), &mut sink()).await);
    assert_eq!(BTreeSet::from_iter(steps_reached(2, step)), [1, 2].into());
}

#[test]
fn what_spends_no_budget_is_not_cut() {
    let lock = Mutex::new(());
    assert_eq!(steps_reached(2, async |_| ready(()).await), [0; 0]);
    assert_eq!(
        steps_reached(2, async |_| drop(unconstrained(lock.lock()).await)),
        [0; 0]
    );
    every_await(async |cut| assert!(unconstrained(cut.run(lock.lock())).await.is_some()));
}

#[test]
fn the_test_gets_its_budget_back() {
    every_await(async |cut| {
        cut.run(Mutex::new(()).lock()).await;
        assert!(has_budget_remaining());
    });
}

#[test]
fn thousands_of_waits_are_fine() {
    let test = async |cut: &Cut| {
        let mut reached = 0;
        let work = async {
            for _ in 0..3000 {
                reached += 1;
                yield_now().await;
            }
        };
        cut.run(work).await;
        assert_ne!(reached, 200);
    };
    fails_at("yield_now()", "wait number 200", || every_await(test));
}

fn finished_calls(options: Options, at_once: bool) -> BTreeSet<[bool; 2]> {
    let mut seen = BTreeSet::new();
    options.every_await(async |cut| {
        let call = async || cut.run(sleep(secs(1))).await.is_some();
        seen.insert(match at_once {
            true => join!(call(), call()).into(),
            false => [call().await, call().await],
        });
    });
    seen
}

#[test]
fn several_futures_are_cut_one_in_each_run_or_all_together() {
    for at_once in [false, true] {
        let one = [[true, true], [false, true], [true, false]];
        assert_eq!(finished_calls(ONCE, at_once), one.into());
        let all = [[true, true], [false, false]];
        assert_eq!(finished_calls(ONCE.every_call(), at_once), all.into());
    }
}

#[test]
fn the_first_poll_is_left_out_on_request() {
    let test = async |cut: &Cut| {
        let mut started = false;
        cut.run(async { started = true }).await;
        assert!(started);
    };
    every_await(test);
    let message = failure(|| ONCE.before_first_poll().every_await(test));
    assert!(message.contains("before its first poll"), "{message}");
}

#[test]
fn a_spawned_task_is_cut() {
    let test = async |cut: &Cut| {
        let count = Arc::new(Mutex::new(0));
        let shared = count.clone();
        let task = cut.spawn(async move {
            *shared.lock().await += 1;
            *shared.lock().await -= 1;
        });
        task.await.unwrap();
        assert_eq!(*count.lock().await, 0);
    };
    fails_at("-= 1", "left: 1", || every_await(test));
}

#[test]
fn a_signal_finds_the_await_that_ignores_it() {
    let test = |is_repaired| {
        every_await(async |cut| {
            let (ctx, guard) = Context::background().with_cancel();
            let work = async {
                ctx.run(sleep(secs(1))).await?;
                match is_repaired {
                    true => ctx.run(sleep(secs(2))).await?,
                    false => sleep(secs(3)).await,
                }
                ctx.run(sleep(secs(4))).await
            };
            let result = cut.signal(|| guard.cancel(), work).await;
            assert_eq!(result.is_err(), cut.cancelled_at().is_some());
            assert!(
                cut.cancelled_at().is_none_or(|at| at == Instant::now()),
                "late"
            );
        })
    };
    test(true);
    let message = fails_at("secs(3)", "late", || test(false));
    assert!(message.contains("The signal was fired"), "{message}");
}

#[test]
fn a_worker_that_waits_for_its_signal_is_endless() {
    let mut handled = BTreeSet::new();
    let mut test = async |cut: &Cut| {
        let (token, (sender, mut jobs)) = (CancellationToken::new(), mpsc::channel(2));
        (0..2).for_each(|job| sender.try_send(job).unwrap());
        let work = async { while token.run_until_cancelled(jobs.recv()).await.is_some() {} };
        cut.signal(|| token.cancel(), work).await;
        handled.insert(2 - jobs.len());
    };
    fails_at("jobs.recv()", "Options::endless", || {
        IMPATIENT.every_await(&mut test)
    });
    IMPATIENT.endless(10).repeats(3).every_await(&mut test);
    assert_eq!(handled, [1, 2].into());
}

#[test]
fn an_endless_worker_must_still_stop_after_its_signal() {
    let test = async |cut: &Cut| cut.signal(|| {}, pending::<()>()).await;
    let message = failure(|| IMPATIENT.endless(1).every_await(test));
    assert!(message.contains("hangs"), "{message}");
}

async fn coin() -> bool {
    select! {
        () = ready(()) => true,
        () = ready(()) => false,
    }
}

#[test]
fn a_bug_that_needs_luck_is_found_and_replayed() {
    let test = async |cut: &Cut| {
        let is_cancelled = cut.run(sleep(secs(1))).await.is_none();
        assert!(!(is_cancelled && coin().await), "unlucky");
    };
    for _ in 0..20 {
        fails_at("sleep(", "unlucky", || every_await(test));
        fails_at("sleep(", "unlucky", || {
            ONCE.replay("0-waiting").every_await(test)
        });
    }
}

#[test]
fn a_run_that_is_longer_than_its_survey_is_cut_to_its_end() {
    let (runs, furthest) = (Cell::new(0), Cell::new(0));
    ONCE.every_await(async |cut| {
        let waits = if runs.replace(1) == 0 { 1 } else { 5 };
        let mut reached = 0;
        let work = async {
            while reached < waits {
                reached += 1;
                yield_now().await;
            }
        };
        if cut.run(work).await.is_none() {
            furthest.set(furthest.get().max(reached));
        }
    });
    assert_eq!(furthest.get(), 5);
}

#[test]
fn any_result_of_an_uncancelled_run_is_cancel_safe() {
    cancel_safe(async |cut| {
        cut.retry(yield_now).await;
        coin().await
    });
}
