//! What a cancelled future leaves running is its fault. What the test runs is not.

use std::future::pending;
use std::sync::mpsc;
use std::time::Duration;

use canceltest::{Clock, Cut, Options, every_await};
use tokio::task::{JoinSet, spawn_blocking, yield_now};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::verdict::*;

async fn detaches() {
    tokio::spawn(sleep(secs(5))).await.unwrap();
}

#[test]
fn a_task_is_found_however_the_future_is_run_and_whatever_else_runs() {
    let left = |test: &dyn Fn()| fails_at("tokio::spawn(sleep", "left 1 task running", test);
    left(&|| every_await(async |cut| _ = cut.run(detaches()).await));
    left(&|| every_await(async |cut| _ = cut.spawn(detaches()).await));
    left(&|| every_await(async |cut| cut.retry(detaches).await));
    left(&|| {
        every_await(async |cut| {
            tokio::spawn(pending::<()>());
            tokio::spawn(sleep(secs(1)));
            cut.run(detaches()).await;
            sleep(secs(60)).await;
        })
    });
    let beside_a_brief_task = async |cut: &Cut| {
        tokio::spawn(yield_now());
        cut.run(detaches()).await;
    };
    left(&|| every_await(beside_a_brief_task));
    left(&|| ONCE.replay("0-late").every_await(beside_a_brief_task));
    let allowed = ONCE.allow_tasks();
    allowed.every_await(async |cut| _ = cut.run(detaches()).await);
}

#[test]
fn a_task_is_found_after_a_signal() {
    let test = async |cut: &Cut| {
        let token = CancellationToken::new();
        let work = token.run_until_cancelled(detaches());
        cut.signal(|| token.cancel(), work).await;
    };
    fails_at("tokio::spawn(sleep", "left 1 task", || every_await(test));
}

#[test]
fn tasks_that_are_aborted_or_told_to_stop_are_not_left() {
    ONCE.every_await(async |cut| {
        tokio::spawn(pending::<()>());
        let work = async {
            let token = CancellationToken::new();
            tokio::spawn(token.clone().cancelled_owned());
            let _guard = token.drop_guard();
            let _set = JoinSet::from_iter((0..10_000).map(|_| pending::<()>()));
            sleep(secs(1)).await;
        };
        cut.run(work).await;
    });
}

#[test]
fn the_tests_own_tasks_are_not_blamed() {
    every_await(async |cut| {
        tokio::spawn(async {
            for _ in 0..5 {
                tokio::spawn(pending::<()>());
                sleep(secs(1)).await;
            }
        });
        cut.run(sleep(secs(3))).await;
    });
}

#[test]
fn a_blocking_job_is_found_on_every_clock() {
    let test = async |cut: &Cut| {
        spawn_blocking(|| "the test's own job is over")
            .await
            .unwrap();
        let (_release, released) = mpsc::channel::<()>();
        let work = async {
            spawn_blocking(move || released.recv());
            yield_now().await;
        };
        cut.run(work).await;
    };
    let brief = Options::new().repeats(32).grace(Duration::from_millis(10));
    for clock in [Clock::Virtual, Clock::Frozen, Clock::Real] {
        fails_at("yield_now()", "1 blocking job", || {
            brief.clock(clock).every_await(test)
        });
    }
    ONCE.allow_blocking_jobs().every_await(test);
}

#[test]
fn a_blocking_job_that_stops_is_not_left_and_nor_is_the_tests_own() {
    ONCE.grace(secs(60)).every_await(async |cut| {
        let (_hold, held) = mpsc::channel::<()>();
        spawn_blocking(move || held.recv());
        let work = async {
            let (_stop, stopped) = mpsc::channel::<()>();
            spawn_blocking(move || stopped.recv());
            yield_now().await;
        };
        cut.run(work).await;
    });
}
