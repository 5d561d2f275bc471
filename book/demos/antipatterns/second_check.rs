//! Ten requests queue for one encoder, and check again when their turn comes.

use std::sync::{Barrier, Mutex, MutexGuard};
use std::time::Duration;

use ctxtree::{Context, Error};
use grader::stepped::spend;
use tokio::task::JoinSet;
use tokio::time::Instant;

const REQUESTS: usize = 10;

static ALL_ARRIVED: Barrier = Barrier::new(REQUESTS);
static ENCODER: Mutex<()> = Mutex::new(());
static FINISHED_AT: Mutex<Vec<Instant>> = Mutex::new(Vec::new());

fn wait_for_encoder() -> MutexGuard<'static, ()> {
    ALL_ARRIVED.wait(); // The clock must not move until every request has arrived.
    ENCODER.lock().unwrap()
}

fn encode() {
    spend(Duration::from_secs(1));
    FINISHED_AT.lock().unwrap().push(Instant::now());
}

// ANCHOR: shown
fn make_thumbnail(ctx: &Context) -> Result<(), Error> {
    ctx.check()?;
    let _turn = wait_for_encoder(); // Blocks until the encoder is free.
    ctx.check()?; // New: the wait may have been long.
    encode(); // Blocks for 1 s.
    Ok(())
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let deadline = Instant::now() + Duration::from_millis(2500);
    let mut requests = JoinSet::new();
    for _ in 0..REQUESTS {
        requests.spawn_blocking(move || {
            let (ctx, _guard) = Context::background().with_deadline(deadline);
            make_thumbnail(&ctx)
        });
    }
    requests.join_all().await;
    let finished_at = FINISHED_AT.lock().unwrap();
    let in_time = finished_at.iter().filter(|at| **at < deadline).count();
    println!("{} made, {in_time} in time", finished_at.len());
}
