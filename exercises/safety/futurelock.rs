//! `with_reports` runs a long piece of work, and regularly reports on its progress. It worked well
//! until a report began to lock a table that the work also locks. Now the two sometimes hang for
//! ever, and the processor is idle.
//!
//! Repair it, so that:
//! - it returns the work's output, and the work keeps running while a report is running;
//! - the first report begins `pause` after the start. Each later one begins `pause` after the
//!   previous one ended;
//! - no report begins after the work has finished. A report begins when it is first polled;
//! - a report that has begun runs to its end, because reports are not cancel-safe. `with_reports`
//!   returns as soon as the work and that report have both finished.
//!
//! tokio sometimes makes a very busy task yield. You may assume that this does not happen here,
//! so you need no code for it.

use std::pin::pin;
use std::time::Duration;

use tokio::time::sleep;

pub async fn with_reports<T>(
    work: impl Future<Output = T>,
    pause: Duration,
    report: impl AsyncFn(),
) -> T {
    // Pinned outside the loop, so that a report does not cancel the work.
    let mut work = pin!(work);
    loop {
        tokio::select! {
            output = &mut work => return output,
            () = sleep(pause) => report().await,
        }
    }
}
