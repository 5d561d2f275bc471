use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, advance, timeout};
use under_test::heartbeat;

const PERIOD: Duration = Duration::from_secs(10);

fn start() -> UnboundedReceiver<Instant> {
    let (beats, monitor) = unbounded_channel();
    tokio::spawn(heartbeat(beats));
    monitor
}

async fn next(monitor: &mut UnboundedReceiver<Instant>) -> Instant {
    let beat = timeout(PERIOD * 10, monitor.recv()).await;
    beat.ok().flatten().expect("the beats stopped")
}

#[tokio::test(start_paused = true)]
async fn it_beats_every_ten_seconds() {
    let (began, mut monitor) = (Instant::now(), start());
    for count in 0..5 {
        assert_eq!(next(&mut monitor).await - began, PERIOD * count);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stall_is_followed_by_one_beat() {
    // One, two and four beats are due in these stalls.
    for stall in [15, 25, 47] {
        let mut monitor = start();
        // The first beat shows that the task has started.
        next(&mut monitor).await;
        // `sleep` would let every beat happen on time.
        advance(Duration::from_secs(stall)).await;
        let ended = Instant::now();
        assert_eq!(next(&mut monitor).await, ended);

        // A gap of zero would be a second beat for the same stall.
        let resumed = next(&mut monitor).await;
        assert!(ended < resumed && resumed <= ended + PERIOD);
        for count in 1..4 {
            assert_eq!(next(&mut monitor).await - resumed, PERIOD * count);
        }
    }
}
