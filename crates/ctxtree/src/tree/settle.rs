//! Working out which event ended a node. The invariants cited here are those of `mod.rs`.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::{CANCELED, CANCELING, EXPIRED, Node};
use crate::ending::Ending;
use crate::error::Error;
use crate::sync;

impl Node {
    /// The error of a node that is known to be done.
    pub(super) fn error(&self) -> Error {
        // Without a deadline the error is certain, and only the cause needs settling.
        if self.is_canceled() || self.deadline.is_none() && self.parents().any(Node::is_canceled) {
            return Error::Canceled;
        }
        self.settle()
    }

    /// Works out the ending of a node that is known to be done, and returns its
    /// kind. Settles the ancestors that the answer depends on, and no others.
    pub(crate) fn settle(&self) -> Error {
        let mut waiting = Vec::new(); // invariant 7
        let mut node = self;
        loop {
            let kind = match node.state.load(Acquire) {
                CANCELED => Error::Canceled,
                EXPIRED => Error::DeadlineExceeded,
                _ => {
                    if let Err(parent) = node.try_settle() {
                        waiting.push(node);
                        node = parent;
                    }
                    continue;
                }
            };
            match waiting.pop() {
                Some(child) => node = child,
                None => return kind,
            }
        }
    }

    /// Writes the ending, or names a parent that is done and must settle first.
    fn try_settle(&self) -> Result<(), &Node> {
        // Invariant 2: taking the lock waits for a cancel in progress here.
        if self.ending().is_some() {
            return Ok(());
        }
        let inherited = self.parents.each_ref().map(|p| p.get()?.ending());
        let unsettled = inherited.each_ref().map(Option::is_none);
        let unsettled = || self.parents().zip(unsettled).filter(|p| p.1).map(|p| p.0);
        let own = self.own_deadline();
        let own = own.map(|at| Ending::deadline(at, self.origin.clone()));
        let earliest = inherited.into_iter().flatten().chain(own);
        let earliest = earliest.min_by_key(Ending::order);

        // Invariant 2: a parent that is live now, after `earliest` was read,
        // cannot beat it with a cancel. It still can with a deadline.
        if let Some(parent) =
            unsettled().find(|parent| !parent.is_live() || parent.relay().is_doomed_by_now())
        {
            return Err(parent);
        }
        let due = unsettled().filter(|parent| match &earliest {
            Some(ending) => parent.is_due(|| ending.at()),
            None => parent.deadline.is_some(),
        });
        if let Some(parent) = due.min_by_key(|parent| parent.deadline) {
            return Err(parent);
        }

        let earliest = earliest.expect("a done node has an event at or above it");
        if earliest.kind() == Error::DeadlineExceeded {
            self.expire();
        }
        let mut inner = sync::lock(&self.inner);
        if inner.ending.is_none() {
            self.end(&mut inner, earliest); // invariant 3
        }
        Ok(())
    }

    /// Invariant 2 holds for a deadline too. The clock alone would not tell every
    /// descendant: a paused runtime and a plain thread read different times.
    #[cold]
    #[inline(never)]
    fn expire(&self) {
        let inner = sync::lock(&self.inner);
        if inner.ending.is_none() {
            self.state.store(CANCELING, Release);
        }
        let _below = self.relay.get().map(|relay| relay.expire());
        drop(inner); // invariant 6
    }
}
