use std::cell::RefCell;
use std::collections::BTreeSet;

use grader::cancel::at_every_wait;
use grader::ensure;
use grader::time::secs;
use tokio::time::sleep;

#[test]
fn every_wait_is_cut_and_then_none() {
    let seen = RefCell::new(BTreeSet::new());
    let outcome = at_every_wait(async |cut| {
        let mut reached = 0;
        let finished = cut.run(async {
            for _ in 0..3 {
                reached += 1;
                sleep(secs(1)).await;
            }
        });
        let finished = finished.await.is_some();
        seen.borrow_mut().insert((reached, finished));
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
    let expected = [(1, false), (2, false), (3, false), (3, true)];
    assert_eq!(seen.into_inner(), expected.into());
}

#[test]
fn the_lesson_names_the_wait_that_broke_the_invariant() {
    let outcome = at_every_wait(async |cut| {
        let mut consistent = true;
        cut.run(async {
            sleep(secs(1)).await;
            consistent = false;
            sleep(secs(1)).await;
            consistent = true;
        })
        .await;
        ensure!(consistent, expected = "", got = "", hint = "");
        Ok(())
    });
    let circumstances = outcome.unwrap_err().circumstances;
    assert_eq!(circumstances, ["It was cancelled at wait number 2."]);
}

#[test]
fn a_future_that_never_finishes_is_a_lesson() {
    let outcome = at_every_wait(async |cut| {
        cut.run(async {
            loop {
                tokio::task::yield_now().await;
            }
        })
        .await;
        Ok(())
    });
    assert!(outcome.unwrap_err().got.contains("still going"));
}

#[test]
fn an_await_that_is_ready_is_cut() {
    let outcome = at_every_wait(async |cut| {
        let count = tokio::sync::Mutex::new(0);
        cut.run(async {
            *count.lock().await += 1;
            *count.lock().await -= 1;
        })
        .await;
        ensure!(count.into_inner() == 0, expected = "", got = "", hint = "");
        Ok(())
    });
    assert!(outcome.unwrap_err().circumstances[0].contains("an await that was ready"));
}

#[test]
fn a_cut_that_needs_luck_is_repeated() {
    let tries = RefCell::new(0);
    let outcome = at_every_wait(async |cut| {
        if cut.run(sleep(secs(1))).await.is_none() {
            *tries.borrow_mut() += 1;
        }
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
    assert!(tries.into_inner() >= 64);
}
