//! What a task needs in order to be woken when a context ends: a listener, and a timer.

use std::pin::{Pin, pin};
use std::task::{self, Poll, Waker};
use std::time::Duration;

use pin_project_lite::pin_project;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, Sleep, sleep_until};

use crate::listener::Listener;
use crate::registry::Key;
use crate::tree::Node;
use crate::up::Up;

const TICK: Duration = Duration::from_millis(1);

pin_project! {
    /// Its owner has the node, passes the same one to each call, and calls `release` at the end.
    #[derive(Default)]
    pub(crate) struct Waiter {
        // The id names the waker that the node holds, which is cheaper than a second clone.
        // While the context is live that waker is too, so no other has its address.
        listener: Option<(Key, WakerId)>,
        // Started by the first poll that has to wait for a deadline.
        #[pin]
        timer: Option<Sleep>,
    }
}

impl Waiter {
    /// Ready once `node` has ended or `deadline` has passed. The caller has just seen it live.
    #[inline]
    pub(crate) fn poll(
        self: Pin<&mut Self>,
        node: &Up<Node>,
        deadline: Option<Instant>,
        cx: &mut task::Context<'_>,
    ) -> Poll<()> {
        let mut this = self.project();
        if (this.listener).is_none_or(|(_, waker)| waker != id_of(cx.waker())) {
            let waker = cx.waker().clone();
            let id = id_of(&waker);
            let Ok(key) = node.listen(Listener::Waker(waker)) else {
                return Poll::Ready(());
            };
            if let Some((earlier, _)) = this.listener.replace((key, id)) {
                node.unlisten(earlier);
            }
        } else if !Option::as_ref(&this.timer).is_some_and(Sleep::is_elapsed) {
            // The timer has this waker already.
            return Poll::Pending;
        }

        // tokio rounds a deadline up to a millisecond, and panics if that overflows.
        let roundable = |at: &Instant| at.checked_add(TICK).is_some();
        if this.timer.is_none() {
            this.timer.set(deadline.filter(roundable).map(sleep_until));
        }
        match this.timer.as_pin_mut() {
            // With the task's cooperative budget spent, a plain poll would not store the waker.
            Some(timer) => pin!(unconstrained(timer)).poll(cx),
            None => Poll::Pending,
        }
    }

    /// Gives back the waker and the timer.
    #[inline]
    pub(crate) fn release(self: Pin<&mut Self>, node: &Up<Node>) {
        let mut this = self.project();
        if let Some((key, _)) = this.listener.take() {
            node.unlisten(key);
        }
        this.timer.set(None);
    }
}

type WakerId = (usize, usize);

#[inline]
fn id_of(waker: &Waker) -> WakerId {
    let vtable = std::ptr::from_ref(waker.vtable());
    (waker.data().addr(), vtable.addr())
}
