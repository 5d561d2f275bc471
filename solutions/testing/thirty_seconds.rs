use std::time::Duration;

use tokio::sync::mpsc::channel;
use tokio::time::{Instant, sleep_until, timeout};
use under_test::WaitError::{self, Closed, TimedOut};
use under_test::wait_for;

/// The id that `run` waits for. Any other number is another customer's id.
const MINE: u32 = 7;
const OTHER: u32 = 8;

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
async fn it_returns_when_its_own_id_arrives() {
    let sends = vec![(3, OTHER), (5, MINE)];
    assert_eq!(run(sends, 100).await, (Ok(()), seconds(5)));
}

#[tokio::test(start_paused = true)]
async fn an_id_from_before_the_call_and_the_close_counts() {
    assert_eq!(run(vec![(0, MINE)], 0).await, (Ok(()), seconds(0)));
}

#[tokio::test(start_paused = true)]
async fn it_reports_a_close_at_once() {
    assert_eq!(run(vec![], 0).await, (Err(Closed), seconds(0)));
    assert_eq!(run(vec![], 10).await, (Err(Closed), seconds(10)));
}

#[tokio::test(start_paused = true)]
async fn it_times_out_in_silence() {
    assert_eq!(run(vec![], 100).await, (Err(TimedOut), seconds(30)));
}

// A timer that starts again with each message passes all the tests above.
#[tokio::test(start_paused = true)]
async fn other_ids_do_not_move_the_deadline() {
    let sends = vec![(10, OTHER), (20, OTHER)];
    assert_eq!(run(sends, 100).await, (Err(TimedOut), seconds(30)));
}
