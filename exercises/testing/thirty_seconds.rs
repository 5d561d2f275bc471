//! `wait_for(id, &mut confirmed)` waits for a payment. The channel `confirmed` carries the id of
//! every payment that the bank confirms, also those of other customers.
//!
//! Write tests for its contract. It returns:
//! - `Ok(())` as soon as it receives `id`, and it skips other ids. An `id` that was sent before
//!   the call counts too, and so does one that was sent just before the channel closed;
//! - `Err(WaitError::Closed)` as soon as the channel is closed and empty, whether the sender was
//!   dropped before the call or during it;
//! - otherwise `Err(WaitError::TimedOut)` after 30 s, whether or not other ids keep arriving.
//!
//! Times are exact, to the millisecond. The contract does not say what wins a tie at 30 s, or
//! what is left in the channel afterwards.
//!
//! Your tests must pass on every right implementation. On each faulty one, a test must fail and
//! none may hang. A faulty one may never return.
//!
//! The helper `run` is finished, and so is the first test. You choose the other situations. List a
//! few ways in which a call can start, and use a loop to try every ending after each of them.

use std::time::Duration;

use tokio::sync::mpsc::channel;
use tokio::time::{Instant, sleep_until, timeout};
use under_test::{WaitError, wait_for};

/// The id that `run` waits for. Any other number is another customer's id.
const MINE: u32 = 7;

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Calls `wait_for(MINE, ..)`, and returns its result and how long it took.
///
/// The bank sends each `(second, id)` of `sends`, and then closes the channel at the second
/// `closes`. Seconds count from the call, except that second 0 is before the call.
/// If a send and the close have the same second, the send comes first.
async fn run(sends: Vec<(u64, u32)>, closes: u64) -> (Result<(), WaitError>, Duration) {
    let (bank, mut confirmed) = channel(8);
    let called = Instant::now() + seconds(1);
    let at = move |second| match second {
        0 => called - seconds(1),
        _ => called + seconds(second),
    };
    tokio::spawn(async move {
        for (second, id) in sends {
            sleep_until(at(second)).await;
            _ = bank.send(id).await;
        }
        // The channel closes when this task ends and drops `bank`.
        sleep_until(at(closes)).await;
    });
    sleep_until(called).await;
    // The outer timeout turns a hang into a failure.
    let result = timeout(seconds(600), wait_for(MINE, &mut confirmed)).await;
    (result.expect("it never returned"), called.elapsed())
}

#[tokio::test(start_paused = true)]
async fn it_succeeds_when_the_id_arrives() {
    // The bank sends `MINE` at 5 s, and closes the channel at 100 s.
    assert_eq!(run(vec![(5, MINE)], 100).await, (Ok(()), seconds(5)));
}

#[tokio::test(start_paused = true)]
async fn every_ending_after_every_start() {
    // A start is the other ids that come first, and the time of the ending, in seconds.
    // Add more: with no other id and with several, both during the call and before it.
    let starts = [(vec![(2, 9)], 5)];
    for (others, second) in starts {
        let with_mine = [others.clone(), vec![(second, MINE)]].concat();
        assert_eq!(run(with_mine.clone(), 100).await, (Ok(()), seconds(second)));
        // Add the other endings: `MINE` and the close together, only the close, and neither.
    }
}
