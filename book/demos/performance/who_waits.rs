//! Counts the tasks that a cancel wakes, for three ways to run 10,000 jobs, 100 at a time.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use textbook::Context;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::sleep;

// ANCHOR: shown
fn task_for_each_job(ctx: &Context) {
    let permits = Arc::new(Semaphore::new(100));
    for job in 0..10_000 {
        let (ctx, permits) = (ctx.clone(), permits.clone());
        tokio::spawn(async move {
            if let Ok(Ok(_permit)) = ctx.run(permits.acquire()).await {
                let _ = ctx.run(work(job)).await;
            }
        });
    }
}
// ANCHOR_END: shown

// ANCHOR: workers
fn workers(ctx: &Context) {
    let queue = Arc::new(Queue::of(0..10_000));
    for _ in 0..100 {
        let (ctx, queue) = (ctx.clone(), queue.clone());
        tokio::spawn(async move {
            while let Some(job) = queue.pop() {
                if ctx.run(work(job)).await.is_err() {
                    break;
                }
            }
        });
    }
}
// ANCHOR_END: workers

// ANCHOR: permit_first
fn permit_first(ctx: &Context) {
    let (ctx, permits) = (ctx.clone(), Arc::new(Semaphore::new(100)));
    tokio::spawn(async move {
        for job in 0..10_000 {
            let Ok(Ok(permit)) = ctx.run(permits.clone().acquire_owned()).await else {
                break;
            };
            let ctx = ctx.clone();
            tokio::spawn(async move {
                let _ = ctx.run(work(job)).await;
                drop(permit);
            });
        }
    });
}
// ANCHOR_END: permit_first

async fn work(_job: usize) {
    sleep(Duration::from_secs(60)).await;
}

struct Queue(Mutex<Range<usize>>);

impl Queue {
    fn of(jobs: Range<usize>) -> Self {
        Queue(Mutex::new(jobs))
    }

    fn pop(&self) -> Option<usize> {
        self.0.lock().unwrap().next()
    }
}

/// A task has to run in order to end, so those that end are those that were woken.
async fn row(design: &str, start: fn(&Context)) {
    let alive = || Handle::current().metrics().num_alive_tasks();
    let (ctx, guard) = Context::background().with_cancel();
    start(&ctx);
    sleep(Duration::from_secs(1)).await;
    let before = alive();
    guard.cancel();
    sleep(Duration::from_secs(1)).await;
    println!("{design} | {}", before - alive());
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    println!("Design | Tasks woken by the cancel");
    row("`task_for_each_job`", task_for_each_job).await;
    row("`workers`", workers).await;
    row("`permit_first`", permit_first).await;
}
