//! `retry` makes one attempt, and one more after each of `pauses`. While the service that it calls
//! is down, requests keep running for seconds after their clients have left.
//!
//! Repair it, so that:
//! - an answer or a refusal is returned at once;
//! - each attempt gets a child of `ctx` limited to `per_attempt`, which is done once the attempt is
//!   over. An attempt that reaches that limit is dropped, and counts as `Busy`;
//! - after `Busy` it waits for the next pause and tries again. It returns `Unavailable` at once if
//!   no pause is left, or if the pause would end at or after the deadline of `ctx`;
//! - when `ctx` is done, during an attempt or a pause, it returns `Stopped` with the context's
//!   error at once, and never `Unavailable`. If an answer or a refusal comes at the same moment,
//!   `retry` may return it instead of `Stopped`;
//! - it starts no attempt under a context that is done.
//!
//! An attempt starts when its future is first polled. You can add any pause to an `Instant` without
//! overflow.

use std::time::Duration;

use textbook::{Context, Error};
use tokio::time::sleep;

pub enum Reply {
    Answer(String),
    Busy,
    Refused,
}

#[derive(Debug, PartialEq)]
pub enum Failure {
    Refused,
    Unavailable,
    Stopped(Error),
}

pub async fn retry(
    ctx: &Context,
    per_attempt: Duration,
    pauses: &[Duration],
    attempt: impl AsyncFn(&Context) -> Reply,
) -> Result<String, Failure> {
    let mut pauses = pauses.iter();
    loop {
        ctx.check().map_err(Failure::Stopped)?;
        let (limited, _guard) = ctx.with_timeout(per_attempt);
        match limited.run(attempt(&limited)).await {
            Ok(Reply::Answer(answer)) => return Ok(answer),
            Ok(Reply::Refused) => return Err(Failure::Refused),
            Ok(Reply::Busy) | Err(_) => {}
        }
        let pause = *pauses.next().ok_or(Failure::Unavailable)?;
        sleep(pause).await;
    }
}
