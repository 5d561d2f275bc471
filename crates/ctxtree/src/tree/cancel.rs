//! Cancelling a node. The invariants cited here are those of `mod.rs`.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::{CANCELING, LIVE, Node};
use crate::cause::{BoxError, Reason, SharedError};
use crate::ending::Ending;
use crate::{listener, sync};

impl Node {
    #[inline]
    pub(crate) fn cancel(&self, error: Option<BoxError>) {
        if !self.is_spent() {
            self.stamp(error.map(SharedError::new));
        }
    }

    /// A cancel has ended this node or its parent, so there is nobody left to tell.
    /// That does not hold for a deadline, which takes no listeners.
    #[inline]
    fn is_spent(&self) -> bool {
        self.is_canceled() || self.relay.get().is_none() && self.parents().any(Node::is_canceled)
    }

    /// Even a cancel that comes too late settles the node. It thereby waits for
    /// the winner's stamp, so whatever the caller cancels next is ordered after it.
    fn stamp(&self, mut error: Option<SharedError>) {
        let mut inner = sync::lock(&self.inner);
        let was_live = self.state.load(Acquire) == LIVE;
        if was_live {
            self.state.store(CANCELING, Release);
        }
        let mut listeners = Vec::new();
        if let Some(relay) = self.relay.get() {
            listeners = relay.sweep();
            self.leave_parents(relay);
        }
        // Invariant 2. If the parents are still live after the stamp, any cancel
        // of theirs comes later. If not, this one counts as too late.
        let (at, ticket) = Ending::stamp();
        let won = was_live && self.parents_are_live() && !self.is_due(|| at);
        if won {
            let reason = Reason::shared(self.location(), error.take());
            self.end(&mut inner, Ending::cancel(at, ticket, reason));
        }
        let lodger = inner.lodger.take();
        drop(inner); // invariant 6: an unused `error` is dropped last

        if !won {
            self.settle();
        }
        if let Some(waiter) = lodger.and_then(|key| self.parents[0].relay().unlisten(key)) {
            waiter.fire();
        }
        if !listeners.is_empty() {
            listener::fire(listeners);
        }
    }
}
