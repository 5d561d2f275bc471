//! Stepped time: the clock moves only when the check moves it.
//!
//! Beside a thread or a socket, [virtual time](crate::time) would jump ahead while the real work
//! is under way; under a loop that never yields it would not move at all. Here the check orders
//! events itself, with channels and [gates](crate::threads::Gate), and then steps the clock.
//! [`elapsed`](crate::time::elapsed), [`settle`] and [`tasks_left`](crate::time::tasks_left) work
//! here too; they know nothing of bytes that are still on their way.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Context;
use std::thread;
use std::time::Duration;

use canceltest::Clock;
use tokio::runtime::Builder;
use tokio::sync::oneshot;

use crate::poll::{Boxed, Erased, Polled, output_of, until};
use crate::threads::eventually;
use crate::time::settle;
use crate::trace::{Followed, Kind};
use crate::{Outcome, paused};

/// Runs `check` once, on one thread, with sockets enabled and the clock standing still.
pub fn stepped_time(check: impl Future<Output = Outcome>) -> Outcome {
    run(pin!(check))
}

fn run(mut check: Pin<&mut dyn Future<Output = Outcome>>) -> Outcome {
    let mut builder = Builder::new_current_thread();
    builder.enable_all();
    let (followed, mut outcome) = (Followed::new(), Ok(()));
    let check = async {
        let mut poll = |cx: &mut Context| check.as_mut().poll(cx).map(|it| outcome = it);
        poll_fn(|cx| followed.poll(cx, &mut poll)).await;
        outcome
    };
    paused::block_on(builder, Clock::Frozen, pin!(check))
}

/// Moves the clock and lets the tasks that were waiting for it run.
pub async fn advance(by: Duration) {
    settle().await;
    spend(by);
    settle().await;
}

/// Moves the clock without yielding, as a computation that takes this long would. It works on
/// the runtime's thread and in `spawn_blocking`, under virtual time too.
pub fn spend(duration: Duration) {
    // The clock moves on the first poll; the rest of that future only yields.
    let _ = Polled::new(tokio::time::advance(duration)).poll();
}

/// The future's output, or `None` if it takes longer, in real time, than [`eventually`] waits.
/// A right answer never waits for that limit.
pub async fn patiently<T>(future: impl Future<Output = T>) -> Option<T> {
    output_of(future, &drive_patiently).await
}

fn drive_patiently(future: Erased) -> Boxed {
    let (give_up, given_up) = oneshot::channel::<()>();
    thread::spawn(move || eventually(|| give_up.is_closed()));
    Box::pin(async {
        if let Err(late) = until(future, pin!(async { _ = given_up.await })).await {
            let label = "still waiting here when the check gave up";
            late.dropped(Kind::Deadline, &"the check stopped waiting", &label);
        }
    })
}
