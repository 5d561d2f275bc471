//! Virtual time: the clock jumps to the next timer whenever every task is waiting.
//!
//! It is for code that uses only tasks, timers and channels. The clock does not wait for a
//! thread or a socket: use [`stepped`](crate::stepped) there.

use std::pin::{Pin, pin};
use std::time::Duration;

use canceltest::Clock;
use tokio::runtime::{Builder, Handle};
use tokio::task::yield_now;
use tokio::time::{Instant, sleep, sleep_until};

use crate::poll::{Boxed, Erased, Polled, output_of, until};
use crate::trace::{self, Kind};
use crate::{Outcome, fail, paused};

/// `select!` chooses among ready branches at random. An answer that is wrong on one choice in
/// four survives this many runs about once in a hundred million.
pub(crate) const RUNS: usize = 64;
/// One slot of the top level of tokio's timer wheel, about 12 days. The clock reaches a timer on
/// a multiple of it in one jump; on its way to any other it may stop several times.
const SLOT: Duration = Duration::from_millis(1 << 30);
/// The clock gets here, after about a year, only when nothing else can happen.
const END_OF_TIME: Duration = SLOT.saturating_mul(32);

/// Whole seconds.
pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Whole milliseconds.
pub const fn millis(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Runs `check` 64 times, each on a new runtime, so that no answer passes by the luck of
/// `select!`. If it waits for something that can never happen, it fails at once.
pub fn virtual_time(check: impl AsyncFn() -> Outcome) -> Outcome {
    (0..RUNS).try_for_each(|_| virtual_time_once(check()))
}

/// One run of [`virtual_time`], for a check that is slow and has no ties to break.
pub fn virtual_time_once(check: impl Future<Output = Outcome>) -> Outcome {
    run(pin!(check))
}

fn run(check: Pin<&mut dyn Future<Output = Outcome>>) -> Outcome {
    let builder = Builder::new_current_thread();
    paused::block_on(builder, Clock::Virtual, pin!(or_never_woken(check)))
}

async fn or_never_woken(check: Pin<&mut dyn Future<Output = Outcome>>) -> Outcome {
    let end = pin!(sleep_until(paused::started() + END_OF_TIME));
    let mut outcome = Ok(());
    let ended = until(pin!(async { outcome = check.await }), end).await;
    if ended.is_err() {
        trace::stuck();
        fail!(
            expected = "it finishes",
            got = "this future can never be woken: no task can run and no timer is set",
            hint = "What is it waiting for, and who was meant to call its waker?",
        )
    }
    outcome
}

/// How far the clock has moved since this run began.
pub fn elapsed() -> Duration {
    Instant::now() - paused::started()
}

/// The future's output, or `None` if it has not finished after `limit` of virtual time.
///
/// Unlike `tokio::time::timeout`, it does not poll a future that was never woken, so a lost
/// wake-up counts as not finishing.
pub async fn within<T>(limit: Duration, future: impl Future<Output = T>) -> Option<T> {
    output_of(future, &|future| drive_for(limit, future)).await
}

fn drive_for(limit: Duration, future: Erased) -> Boxed {
    Box::pin(async move {
        if let Err(late) = until(future, pin!(sleep(limit))).await {
            let label = format_args!("still waiting here after {limit:?}");
            late.dropped(Kind::Deadline, &"the check stopped waiting", &label);
        }
    })
}

/// Lets every other task run until all are waiting, without moving the clock.
pub async fn settle() {
    // The first yield has the runtime fire the timers that are already due.
    yield_now().await;
    paused::events().idle.notified().await;
}

/// How many spawned tasks are still alive once they have had the chance to end.
pub async fn tasks_left() -> usize {
    settle().await;
    Handle::current().metrics().num_alive_tasks()
}

/// Whether some timer is still set for the coming days, be it in a task or leaked.
///
/// It finds out by letting the clock jump, so ask last, and not inside [`within`].
pub async fn timer_left() -> bool {
    settle().await;
    let before = Instant::now();
    let slots = elapsed().div_duration_f64(SLOT) as u32 + 1;
    let far = paused::started() + SLOT * slots;
    let mut far_timer = Polled::new(sleep_until(far));
    let _ = far_timer.poll();
    while Instant::now() == before {
        paused::events().resumed.notified().await;
    }
    Instant::now() < far
}
