use std::time::Duration;

use tokio::runtime::Handle;
use tokio::time::{Instant, sleep, timeout};
use under_test::{Failed, Shard, search};

fn shard(seconds: u64, answer: Result<u32, Failed>) -> Shard {
    let takes = Duration::from_secs(seconds);
    Shard { takes, answer }
}

/// Each test has a runtime of its own and spawns nothing, so any task is one of `search`'s.
async fn assert_no_task_is_left() {
    // The paused clock moves only when every aborted task has had its turn.
    sleep(Duration::from_millis(1)).await;
    assert_eq!(Handle::current().metrics().num_alive_tasks(), 0);
}

/// Each position is once the fastest, once the slowest, and once in between.
const ORDERS: [[u64; 3]; 3] = [[2, 4, 60], [60, 2, 4], [4, 60, 2]];

fn shards([a, b, c]: [u64; 3]) -> Vec<Shard> {
    vec![shard(a, Ok(100)), shard(b, Ok(20)), shard(c, Ok(3))]
}

#[tokio::test(start_paused = true)]
async fn success_leaves_no_task() {
    for times in ORDERS {
        let start = Instant::now();
        assert_eq!(search(shards(times)).await, Ok(123));
        assert_eq!(start.elapsed(), Duration::from_secs(60));
        assert_no_task_is_left().await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_leaves_no_task() {
    for times in ORDERS {
        for position in 0..3 {
            let mut shards = shards(times);
            shards[position].answer = Err(Failed);
            let start = Instant::now();
            assert_eq!(search(shards).await, Err(Failed));
            assert_eq!(start.elapsed(), Duration::from_secs(times[position]));
            assert_no_task_is_left().await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_drop_leaves_no_task() {
    for times in ORDERS {
        for limit in [1, 3] {
            let shards = shards(times);
            let result = timeout(Duration::from_secs(limit), search(shards)).await;
            assert!(result.is_err());
            assert_no_task_is_left().await;
        }
    }
}
