//! What a failure says.

use std::process::Command;
use std::{env, panic};

use canceltest::{Cut, Options, every_await};
use tokio::join;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::verdict::*;

async fn inner(is_whole: &mut bool) {
    sleep(secs(1)).await;
    *is_whole = false;
    sleep(secs(2)).await;
    *is_whole = true;
}

async fn outer(is_whole: &mut bool) {
    timeout(secs(9), inner(is_whole)).await.unwrap();
}

async fn torn(cut: &Cut) {
    let mut is_whole = true;
    cut.run(outer(&mut is_whole)).await;
    assert!(is_whole, "it is torn");
}

#[test]
fn it_has_the_assertion_the_await_those_above_and_the_replay() {
    let message = fails_at("sleep(secs(2))", "it is torn", || every_await(torn));
    assert_eq!(lines_after("-->", &message).len(), 1, "{message}");
    let above = [
        "timeout(secs(9), inner(is_whole)).await.unwrap();",
        "cut.run(outer(&mut is_whole)).await;",
    ];
    assert_eq!(lines_after("awaited at", &message), above, "{message}");
    assert!(message.contains(&format!("--> {}:", file!())), "{message}");
    assert!(
        message.contains("CANCELTEST_REPLAY=1-waiting cargo test"),
        "{message}"
    );
}

#[test]
fn a_cut_after_the_wake_up_names_the_await_that_was_woken() {
    let test = async |cut: &Cut| {
        let began = tokio::time::Instant::now();
        let work = async {
            sleep(secs(5)).await;
            sleep(secs(0)).await;
        };
        let other = cut.run(sleep(secs(7)));
        let timed = async { cut.run(work).await.is_none() && !began.elapsed().is_zero() };
        assert!(!join!(timed, other).0);
    };
    fails_at("secs(5)", "after its wake-up", || every_await(test));
}

#[test]
fn each_branch_that_waits_is_named() {
    let nap = async || sleep(secs(1)).await;
    let doze = async || sleep(secs(2)).await;
    let test = async |cut: &Cut| _ = cut.run(async { join!(nap(), doze()) }).await.unwrap();
    fails_at("let nap", "another branch", || every_await(test));
    fails_at("let doze", "another branch", || every_await(test));
}

#[test]
fn a_test_that_fails_uncancelled_says_so() {
    let message = failure(|| every_await(async |_| panic::panic_any(7)));
    assert!(message.contains("Nothing had been cancelled"), "{message}");
    assert!(message.contains("CANCELTEST_REPLAY=uncut"), "{message}");
}

#[test]
fn a_destructor_that_panics_is_blamed_on_the_cut() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("dropped half-way");
        }
    }
    let work = async || {
        let bomb = Bomb;
        sleep(secs(1)).await;
        std::mem::forget(bomb);
    };
    fails_at("sleep(", "half-way", || {
        every_await(async |cut| _ = cut.run(work()).await)
    });
}

#[test]
fn a_replay_makes_only_the_run_that_it_names() {
    ONCE.replay("uncut").every_await(torn);
    ONCE.replay("0-waiting").every_await(torn);
    fails_at("secs(2)", "torn", || {
        ONCE.replay("2-woken").every_await(torn)
    });
    let lock = async |cut: &Cut| drop(cut.run(Mutex::new(()).lock()).await.unwrap());
    fails_at(".lock()", "=0-ready0 ", || {
        ONCE.replay("0-ready0").every_await(lock)
    });
    for name in ["2", "x-waiting", "2-ready", "2-later"] {
        let message = failure(|| ONCE.replay(name).every_await(torn));
        assert!(message.contains("names no run"), "{message}");
    }
}

#[test]
fn the_environment_names_a_replay() {
    let test = "messages::it_has_the_assertion_the_await_those_above_and_the_replay";
    let finds_the_bug = |run| {
        let mut tests = Command::new(env::current_exe().unwrap());
        tests.args(["--exact", test]).env("CANCELTEST_REPLAY", run);
        tests.output().unwrap().status.success()
    };
    assert!(finds_the_bug("1-waiting") && !finds_the_bug("0-waiting"));
}

#[test]
fn a_test_that_cancels_nothing_fails() {
    let message = failure(|| every_await(async |_| {}));
    assert!(message.contains("cut.run(future).await"), "{message}");
}

#[tokio::test]
async fn inside_a_runtime_it_says_what_to_write() {
    let message = failure(|| Options::new().every_await(torn));
    assert!(message.contains("Write `#[test] fn`"), "{message}");
}
