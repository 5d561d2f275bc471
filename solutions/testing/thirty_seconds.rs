use std::time::Duration;

use tokio::sync::mpsc::channel;
use tokio::time::{Instant, sleep_until, timeout};
use under_test::WaitError::{self, Closed, TimedOut};
use under_test::wait_for;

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
async fn every_ending_after_every_start() {
    // A start is the other ids that come first, and the time of the ending, in seconds.
    let starts = [
        (vec![], 0),
        (vec![], 5),
        (vec![(0, 1), (0, 9)], 0),
        (vec![(5, 9)], 5),
        (vec![(2, 1), (3, 9)], 5),
    ];
    for (others, second) in starts {
        let at = seconds(second);
        let with_mine = [others.clone(), vec![(second, MINE)]].concat();
        for closes in [100, second] {
            assert_eq!(run(with_mine.clone(), closes).await, (Ok(()), at));
        }
        assert_eq!(run(others.clone(), second).await, (Err(Closed), at));
        // Only this ending notices a timer that starts again with each message.
        assert_eq!(run(others, 100).await, (Err(TimedOut), seconds(30)));
    }
}
