//! Counts the tasks after each way in which an upload can end.

#[path = "parts/runner.rs"]
mod runner;

use std::future::pending;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

async fn show_progress() {
    pending().await
}

async fn send(file: &str) -> Result<(), ()> {
    sleep(Duration::from_secs(5)).await;
    if file == "missing" { Err(()) } else { Ok(()) }
}

// ANCHOR: shown
async fn upload(file: &str) -> Result<(), ()> {
    let _progress = AbortOnDropHandle::new(tokio::spawn(show_progress()));
    send(file).await // Takes 5 s. Fails if the file is "missing".
}

async fn assert_no_task_is_left() {
    sleep(Duration::from_millis(1)).await;
    assert_eq!(Handle::current().metrics().num_alive_tasks(), 0);
}

// In a test file, put #[tokio::test(start_paused = true)] here.
async fn an_upload_leaves_no_task() {
    assert!(upload("photo").await.is_ok());
    assert_no_task_is_left().await;

    assert!(upload("missing").await.is_err());
    assert_no_task_is_left().await;

    let limit = Duration::from_secs(1);
    assert!(timeout(limit, upload("photo")).await.is_err());
    assert_no_task_is_left().await;
}
// ANCHOR_END: shown

async fn run_jobs(seconds: [u64; 3], failing: Option<usize>) -> Result<(), ()> {
    let mut jobs = JoinSet::new();
    for (position, takes) in seconds.into_iter().enumerate() {
        jobs.spawn(async move {
            sleep(Duration::from_secs(takes)).await;
            failing != Some(position)
        });
    }
    while let Some(succeeded) = jobs.join_next().await {
        if !succeeded.unwrap() {
            return Err(());
        }
    }
    Ok(())
}

// ANCHOR: jobs
async fn no_job_is_left() {
    for seconds in [[2, 4, 60], [60, 2, 4], [4, 60, 2]] {
        for failing in [None, Some(0), Some(1), Some(2)] {
            let (result, takes) = match failing {
                None => (Ok(()), 60),
                Some(position) => (Err(()), seconds[position]),
            };
            let start = Instant::now();
            assert_eq!(run_jobs(seconds, failing).await, result);
            assert_eq!(start.elapsed(), Duration::from_secs(takes));
            assert_no_task_is_left().await;
        }
        // At 1 s, no job has ended. At 3 s, one has.
        for limit in [1, 3].map(Duration::from_secs) {
            assert!(timeout(limit, run_jobs(seconds, None)).await.is_err());
            assert_no_task_is_left().await;
        }
    }
}
// ANCHOR_END: jobs

fn main() {
    runner::run("an_upload_leaves_no_task", an_upload_leaves_no_task());
    runner::run("no_job_is_left", no_job_is_left());
}
