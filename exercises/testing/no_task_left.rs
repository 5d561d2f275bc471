//! `search(shards)` asks several shards, the parts of a search index, at the same time. Your test
//! says how long each shard takes, and whether it answers `Ok(number)` or `Err(Failed)`.
//!
//! Write tests for its contract:
//! - if no shard fails, it returns the sum of their numbers as soon as the slowest has answered;
//! - it returns `Err(Failed)` as soon as a shard fails, wherever that shard is in the list;
//! - if it returns either result and you then sleep for 1 ms, no task that it spawned is alive;
//! - the same is true if you drop it, before any shard has answered or after one has, wherever
//!   that shard is in the list.
//!
//! Times are exact, to the millisecond. The contract does not say how many tasks it spawns, if
//! any, or when within that 1 ms they end. Lists of three shards are enough, with different times
//! and at most one failure.
//!
//! Your tests must pass on every right implementation. On each faulty one, a test must fail and
//! none may hang.

use std::time::Duration;

use under_test::{Failed, Shard, search};

fn shard(seconds: u64, answer: Result<u32, Failed>) -> Shard {
    let takes = Duration::from_secs(seconds);
    Shard { takes, answer }
}

#[tokio::test(start_paused = true)]
async fn it_adds_the_answers() {
    let shards = vec![shard(1, Ok(20)), shard(2, Ok(3))];
    assert_eq!(search(shards).await, Ok(23));
}
