//! A run that does not end is a failure, with its line.

use std::future::{pending, poll_fn};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::Poll;
use std::thread;
use std::time::Duration;

use canceltest::Cut;
use tokio::join;
use tokio::sync::{Mutex, Semaphore, oneshot};
use tokio::task::yield_now;
use tokio::time::sleep;

use crate::verdict::*;

#[test]
fn a_lost_wake_up_is_not_hidden_by_a_neighbour() {
    let test = async |cut: &Cut| {
        let is_set = AtomicBool::new(false);
        let forgets_its_waker = poll_fn(|cx| {
            drop(cx.waker().clone());
            if is_set.load(SeqCst) {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        });
        let set = async {
            sleep(secs(1)).await;
            is_set.store(true, SeqCst);
            sleep(secs(1)).await;
        };
        join!(cut.run(forgets_its_waker), set);
    };
    fails_at("cx.waker()", "hangs", || IMPATIENT.every_await(test));
}

#[test]
fn an_await_that_never_touches_its_waker_is_placed_after_the_one_before() {
    let work = async || {
        sleep(secs(1)).await;
        pending::<()>().await;
    };
    let test = async |cut: &Cut| _ = cut.run(work()).await;
    fails_at("sleep(", "or comes after it", || {
        IMPATIENT.every_await(test)
    });
}

#[test]
fn a_hang_is_found_beside_a_task_that_ticks_for_ever() {
    let test = async |cut: &Cut| {
        tokio::spawn(async {
            loop {
                sleep(secs(1)).await;
            }
        });
        let (_sender, never) = oneshot::channel::<()>();
        cut.spawn(async move { _ = never.await }).await.unwrap();
    };
    fails_at("never.await", "hangs", || IMPATIENT.every_await(test));
}

#[test]
fn a_hang_after_the_cancel_names_both_lines() {
    let test = async |cut: &Cut| {
        let permits = Arc::new(Semaphore::new(1));
        let work = async {
            permits.try_acquire().unwrap().forget();
            sleep(secs(1)).await;
            permits.add_permits(1);
        };
        cut.run(work).await;
        let _ = permits.acquire().await;
    };
    let message = fails_at("permits.acquire()", "hangs", || IMPATIENT.every_await(test));
    assert_eq!(lines_after("-->", &message)[1], "sleep(secs(1)).await;");
}

#[test]
fn a_hang_in_the_future_is_told_once() {
    let (_sender, receiver) = tokio::sync::watch::channel(());
    let test = async |cut: &Cut| _ = cut.run(async { receiver.clone().changed().await }).await;
    let message = fails_at("changed()", "hangs", || IMPATIENT.every_await(test));
    assert_eq!(lines_after("-->", &message).len(), 1, "{message}");
}

#[test]
fn a_thread_that_is_held_up_does_not_hang() {
    let hold_up = || thread::sleep(Duration::from_millis(130));
    IMPATIENT.every_await(async |cut| {
        if cut.run(yield_now()).await.is_some() {
            hold_up();
            tokio::spawn(async move { hold_up() });
            sleep(secs(1)).await;
        }
    });
}

#[test]
fn a_loop_that_never_ends_passes_the_limit() {
    let spin = async || loop {
        yield_now().await;
    };
    let limited = ONCE.limit(50);
    let future = async |cut: &Cut| _ = cut.run(spin()).await;
    fails_at("yield_now()", "limit of 50", || limited.every_await(future));
    let after_a_signal = async |cut: &Cut| cut.signal(|| {}, spin()).await;
    fails_at("yield_now()", "signal was fired", || {
        limited.endless(1).every_await(after_a_signal)
    });
    fails_at("yield_now()", "The test is waiting", || {
        limited.every_await(async |_| spin().await)
    });
}

#[test]
fn the_limit_counts_ready_awaits_and_is_exact() {
    let lock = Mutex::new(());
    for step in [true, false] {
        let test = |awaits| {
            ONCE.limit(5).every_await(async |cut| {
                let work = async {
                    for _ in 0..awaits {
                        match step {
                            true => drop(lock.lock().await),
                            false => sleep(secs(1)).await,
                        }
                    }
                };
                cut.run(work).await;
            })
        };
        test(5);
        assert!(failure(|| test(6)).contains("Options::limit"));
    }
}
