//! Cancels each wait for a lock or a notification, and looks at what was lost.

#[path = "parts/probe.rs"]
mod probe;

use std::pin::pin;
use std::time::Duration;

use probe::{cancel_after, not_safe, now, overtaken, queued, waiting};
use tokio::sync::{Barrier, Mutex, Notify, RwLock, Semaphore};
use tokio::time::{interval, sleep};

/// Each also shows that what was handed to a cancelled waiter is not lost with it.
fn locks() {
    let mutex = Mutex::new(());
    let held = mutex.try_lock().unwrap();
    cancel_after(mutex.lock(), || drop(held));
    let held = mutex.try_lock().unwrap();
    queued(
        "`Mutex::lock`",
        overtaken(|| mutex.lock(), mutex.lock(), || drop(held)),
    );

    let lock = RwLock::new(());
    let held = lock.try_write().unwrap();
    cancel_after(lock.read(), || drop(held));
    let held = lock.try_write().unwrap();
    queued(
        "`RwLock::read`",
        overtaken(|| lock.read(), lock.write(), || drop(held)),
    );

    let held = lock.try_write().unwrap();
    cancel_after(lock.write(), || drop(held));
    let held = lock.try_write().unwrap();
    queued(
        "`RwLock::write`",
        overtaken(|| lock.write(), lock.write(), || drop(held)),
    );

    let permits = Semaphore::new(0);
    cancel_after(permits.acquire(), || permits.add_permits(1));
    let held = permits.try_acquire().unwrap();
    queued(
        "`Semaphore::acquire`",
        overtaken(|| permits.acquire(), permits.acquire(), || drop(held)),
    );
}

fn notifications() {
    let notify = Notify::new();
    cancel_after(notify.notified(), || notify.notify_one());
    assert!(now(notify.notified()).is_some());
    queued(
        "`Notify::notified`, woken by `notify_one`",
        overtaken(
            || notify.notified(),
            notify.notified(),
            || notify.notify_one(),
        ),
    );

    cancel_after(notify.notified(), || notify.notify_waiters());
    not_safe(
        "`Notify::notified`, woken by `notify_waiters`",
        now(notify.notified()).is_none(),
        "A notification that comes before the next call",
        "Pin the future outside the loop, or use a `watch` channel",
    );

    let barrier = Barrier::new(2);
    drop(waiting(barrier.wait()));
    not_safe(
        "`Barrier::wait`",
        now(barrier.wait()).is_some(),
        "The correct count. The barrier still counts the cancelled task, so it lets the others continue too early",
        "Pin the future outside the loop",
    );
}

/// A future that is pinned outside the loop finishes, however many ticks come first.
async fn pinned_outside_the_loop() {
    let operation = || sleep(Duration::from_millis(2500));
    let mut ticks = interval(Duration::from_secs(1));
    let mut reports = 0;
    // ANCHOR: pinned
    let mut future = pin!(operation()); // made once
    loop {
        tokio::select! {
            _ = &mut future => break, // finished: do not poll it again
            _ = ticks.tick() => reports += 1,
        }
    }
    // ANCHOR_END: pinned
    assert_eq!(reports, 3);
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    probe::table(async {
        locks();
        notifications();
        pinned_outside_the_loop().await;
    })
    .await;
}
