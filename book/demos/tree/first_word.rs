//! A job that keeps the first reason for its failure.

use std::sync::Mutex;
use std::time::Duration;

use textbook::Context;
use tokio::time::sleep;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (job, guard) = Context::background().with_cancel();
    // ANCHOR: shown
    let reason = Mutex::new(None);
    let fail = |why| {
        reason.lock().unwrap().get_or_insert(why);
        guard.cancel();
    };
    // ANCHOR_END: shown
    let writer = async {
        sleep(Duration::from_secs(1)).await;
        fail("disk full");
    };
    let reader = async {
        if job.run(sleep(Duration::from_secs(9))).await.is_err() {
            fail("read interrupted");
        }
    };
    tokio::join!(writer, reader);
    println!("job failed: {}", reason.lock().unwrap().unwrap());
}
