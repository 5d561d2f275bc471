//! Ending a node, by a cancel or a deadline. The invariants cited here are those of `mod.rs`.

use std::sync::atomic::Ordering::{Relaxed, Release};

use triomphe::Arc;

use super::{Inner, Node, State};
use crate::cause::Reason;
use crate::ending::Ending;
use crate::error::Error;
use crate::listener::{self, Listener};
use crate::registry::Entries;
use crate::sync;

enum Event {
    Cancel(Reason),
    /// A reader has seen the deadline pass. A mere check must run no user code, so the
    /// listeners stay where they are, for their own timers or for a later cancel.
    Expiry,
}

impl Node {
    #[inline]
    pub(crate) fn cancel(&self) {
        if !self.has_been_canceled() {
            self.end_by_plain_cancel();
        }
    }

    /// Apart from `cancel_with`, so that every guard's drop can keep its reason in registers.
    #[inline(never)]
    fn end_by_plain_cancel(&self) {
        self.end(Event::Cancel(Reason::Plain(self.location())));
    }

    pub(crate) fn cancel_with(&self, reason: Reason) {
        if !self.has_been_canceled() {
            self.end(Event::Cancel(reason));
        }
    }

    /// If so, that cancel has taken every listener from here down.
    #[inline]
    fn has_been_canceled(&self) -> bool {
        self.is(State::Canceled) || self.parent_is(State::Canceled)
    }

    /// The error of a node that is known to be done.
    #[cold]
    pub(crate) fn error(&self) -> Error {
        // With no deadline in the way, only the cause would need settling.
        if self.is(State::Canceled) || self.deadline.is_none() && self.parent_is(State::Canceled) {
            Error::Canceled
        } else if self.is(State::Expired) {
            Error::DeadlineExceeded
        } else {
            self.settle().kind
        }
    }

    /// The ending of a node that is known to be done. If nobody has ended it yet, that is
    /// because its parent does not know it, or because a deadline has passed unseen.
    #[cold]
    pub(super) fn settle(&self) -> Ending {
        loop {
            if let Some(ending) = self.ending() {
                return ending;
            }
            match self.parents().find_map(Node::ending) {
                Some(above) => {
                    let mut inner = sync::lock(&self.inner);
                    if self.is(State::Live) {
                        self.write_ending(&mut inner, above.or_earlier(self.deadline.as_ref()));
                    }
                }
                // The clock alone would not tell the others that have this deadline:
                // a paused runtime and a plain thread read different times.
                None => self.owner_of_deadline().end(Event::Expiry),
            }
        }
    }

    /// Waits for a sweep that has marked the node (invariant 3).
    fn ending(&self) -> Option<Ending> {
        loop {
            let inner = sync::lock(&self.inner);
            if !self.is(State::Ending) {
                return self.read_ending(&inner);
            }
            drop(inner);
            drop(sync::lock(&sync::SWEEP));
        }
    }

    fn owner_of_deadline(&self) -> &Node {
        let mut node = self;
        while let Some(parent) = node.deadline_is_from() {
            node = parent;
        }
        node
    }

    #[inline(always)]
    fn end(&self, event: Event) {
        let mut inner = sync::lock(&self.inner);
        let has_children = (inner.links.as_ref()).is_some_and(|links| !links.children.is_empty());
        if has_children || self.is(State::Ending) {
            drop(inner);
            return self.sweep(event);
        }
        let is_linked = self.is_linked.load(Relaxed);
        // A leaf whose parent has ended will take that ending when it is asked.
        if self.is(State::Live) && (is_linked || self.parent_is(State::Live)) {
            let ending = self.ending_by(&event, self.is_timed());
            self.write_ending(&mut inner, ending);
        }
        if is_linked && let Some(listeners) = self.detach(&event, &mut inner) {
            drop(inner);
            listener::fire([listeners]);
        }
    }

    #[inline(never)]
    fn sweep(&self, event: Event) {
        let event = &event;
        let (mut below, mut listeners) = (Vec::new(), Vec::new());
        let sweeping = sync::lock(&sync::SWEEP);
        self.mark(event).for_each(|child| below.push(child));
        let mut marked = 0;
        while let Some(node) = below.get(marked) {
            node.mark(event).for_each(|child| below.push(child));
            marked += 1;
        }
        let nodes = [self].into_iter().chain(below.iter().map(|node| &**node));
        let ending = self.ending_by(event, nodes.clone().any(Node::is_timed));
        for node in nodes {
            let mut inner = sync::lock(&node.inner);
            if node.is(State::Ending) {
                node.write_ending(
                    &mut inner,
                    ending.clone().or_earlier(node.deadline.as_ref()),
                );
            }
            // Not before all are marked. A parent that lost this child could be cancelled
            // without waiting for the sweep, and return while a descendant still seemed live.
            listeners.extend(node.detach(event, &mut inner));
        }
        drop(sweeping);
        listener::fire(listeners);
    }

    /// Returns the children that the sweep must visit. No list is read twice: a cancel
    /// takes the children away, and an expiry stops at a node that is not live.
    fn mark(&self, event: &Event) -> Entries<Arc<Node>> {
        let mut inner = sync::lock(&self.inner);
        let was_live = self.is(State::Live);
        if was_live {
            self.state.store(State::Ending as u8, Release);
        }
        match (&mut inner.links, event) {
            (Some(links), Event::Cancel(_)) => links.children.take_all(),
            (Some(links), Event::Expiry) if was_live => links.children.entries().clone(),
            _ => Entries::NONE,
        }
    }

    /// After a cancel, the node leaves its parents and gives up its listeners.
    #[inline(always)]
    fn detach(&self, event: &Event, inner: &mut Inner) -> Option<Entries<Listener>> {
        let links = inner
            .links
            .as_mut()
            .filter(|_| matches!(event, Event::Cancel(_)))?;
        self.unlink(links);
        (!links.listeners.is_empty()).then(|| links.listeners.take_all())
    }

    /// Whether a deadline, here or in a child, will be compared with the time of its ending.
    #[inline]
    fn is_timed(&self) -> bool {
        self.deadline.is_some() || self.has_had_a_timed_child.load(Relaxed)
    }

    #[inline(always)]
    fn ending_by(&self, event: &Event, is_timed: bool) -> Ending {
        let deadline = self.deadline.as_ref();
        match event {
            Event::Cancel(reason) => {
                Ending::cancel(reason.clone(), is_timed.then(sync::now)).or_earlier(deadline)
            }
            Event::Expiry => Ending::from(deadline.expect("only a deadline expires")),
        }
    }
}
