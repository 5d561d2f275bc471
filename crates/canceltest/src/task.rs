//! A waker that keeps count, so that a future is polled only when it asked to be.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use crate::spy::PollFn;

/// The task that a future believes it runs in.
///
/// A real task is also woken for other futures, such as the timer of a `timeout`. It then polls
/// them all, which hides a wake-up that one of them lost.
#[derive(Debug)]
pub struct Task {
    counter: Arc<Counter>,
    waker: Waker,
    started: bool,
}

impl Default for Task {
    fn default() -> Self {
        let counter = Arc::<Counter>::default();
        Task {
            waker: counter.clone().into(),
            counter,
            started: false,
        }
    }
}

impl Task {
    /// Polls `future` with this task's waker, woken or not.
    pub fn poll(&mut self, future: PollFn) -> Poll<()> {
        self.started = true;
        self.counter.wakes.store(0, SeqCst);
        future(&mut Context::from_waker(&self.waker))
    }

    /// Whether it is new or has been woken. Later wake-ups are passed on to the task of `cx`.
    pub fn is_due(&self, cx: &Context) -> bool {
        match &mut *self.counter.forward_to.lock().unwrap() {
            Some(waker) => waker.clone_from(cx.waker()),
            none => *none = Some(cx.waker().clone()),
        }
        !self.started || self.wakes() > 0
    }

    /// How often it has been woken since its last poll began.
    pub fn wakes(&self) -> usize {
        self.counter.wakes.load(SeqCst)
    }

    /// How many clones of its waker exist.
    pub fn wakers_held(&self) -> usize {
        Arc::strong_count(&self.counter) - 2
    }
}

#[derive(Debug, Default)]
struct Counter {
    wakes: AtomicUsize,
    forward_to: Mutex<Option<Waker>>,
}

impl Wake for Counter {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.wakes.fetch_add(1, SeqCst);
        if let Some(waker) = &*self.forward_to.lock().unwrap() {
            waker.wake_by_ref();
        }
    }
}
