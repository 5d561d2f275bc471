//! Joins three uploads as they end, and stops the rest when one fails.

use std::panic::resume_unwind;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

// ANCHOR: shown
async fn upload(seconds: u64) -> Result<u64, &'static str> {
    sleep(Duration::from_secs(seconds)).await;
    match seconds {
        2 => Err("disk full"),
        _ => Ok(100 * seconds), // The number of bytes sent.
    }
}

async fn upload_all() -> Result<u64, &'static str> {
    let mut tasks = JoinSet::new();
    for seconds in [9, 1, 2] {
        tasks.spawn(upload(seconds));
    }
    let mut total = 0;
    while let Some(joined) = tasks.join_next().await {
        match joined {
            Ok(Ok(bytes)) => total += bytes,
            Ok(Err(error)) => {
                tasks.shutdown().await;
                return Err(error);
            }
            Err(panicked) => {
                tasks.shutdown().await;
                resume_unwind(panicked.into_panic());
            }
        }
    }
    Ok(total)
}
// ANCHOR_END: shown

// ANCHOR: ordered
async fn upload_in_order(times: Vec<u64>) -> Result<Vec<u64>, &'static str> {
    let mut tasks = JoinSet::new();
    for (index, seconds) in times.into_iter().enumerate() {
        tasks.spawn(async move {
            let bytes = upload(seconds).await?;
            Ok((index, bytes)) // New: the task returns its index too.
        });
    }
    let mut pairs = Vec::new();
    while let Some(joined) = tasks.join_next().await {
        match joined {
            Ok(Ok(pair)) => pairs.push(pair),
            Ok(Err(error)) => {
                tasks.shutdown().await;
                return Err(error);
            }
            Err(panicked) => {
                tasks.shutdown().await;
                resume_unwind(panicked.into_panic());
            }
        }
    }
    pairs.sort_by_key(|(index, _)| *index); // New: sort, and then remove the indexes.
    Ok(pairs.into_iter().map(|(_, bytes)| bytes).collect())
}
// ANCHOR_END: ordered

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let result = upload_all().await;
    println!("{result:?} at {:?}", start.elapsed());
    assert_eq!(upload_in_order(vec![9, 1]).await, Ok(vec![900, 100]));
}
