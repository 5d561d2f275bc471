//! The way down the tree. Only a node with a child or with listeners has a relay.
//!
//! A relay knows its children's relays and no node, so nothing that points down
//! keeps a context alive. The invariants cited here are those of `mod.rs`.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::{Acquire, Release};

use triomphe::Arc;

use crate::listener::Listener;
use crate::registry::{Entries, Key, KeyCell, Registry};
use crate::sync::{self, AtomicBool, Mutex};

#[derive(Default)]
pub(crate) struct Relay {
    /// The node is done. Written under the lock of `members`, read without it.
    doomed: AtomicBool,
    /// So is everything below it, by a deadline. The listeners may still be there.
    expired: AtomicBool,
    /// Everything from here down is doomed, and has no listeners left.
    swept: AtomicBool,
    is_merge: bool,
    /// Its key among the children of each parent. Guarded by the lock of its node.
    keys: [KeyCell; 2],
    pub(super) members: Mutex<Members>,
}

#[derive(Default)]
pub(super) struct Members {
    pub(super) children: Registry<Arc<Relay>>,
    listeners: Registry<Listener>,
}

impl Relay {
    pub(super) fn new(is_merge: bool) -> Arc<Relay> {
        Arc::new(Relay {
            is_merge,
            ..Relay::default()
        })
    }

    #[inline]
    pub(super) fn is_doomed(&self) -> bool {
        self.doomed.load(Acquire)
    }

    /// If not, the lock puts any sweep, and so its stamp, after all that the caller
    /// has seen, the clock included.
    pub(super) fn is_doomed_by_now(&self) -> bool {
        let _members = sync::lock(&self.members);
        self.is_doomed()
    }

    #[inline]
    pub(super) fn is_swept(&self) -> bool {
        self.swept.load(Acquire)
    }

    /// Fails if the parent is doomed (invariant 4).
    pub(super) fn join(this: &Arc<Relay>, slot: usize, parent: &Relay) -> bool {
        let mut members = sync::lock(&parent.members);
        let live = !parent.is_doomed();
        if live {
            this.keys[slot].set(members.children.insert(this.clone()));
        }
        live
    }

    pub(super) fn leave(&self, slot: usize, parent: &Relay) {
        if let Some(key) = self.keys[slot].take() {
            sync::lock(&parent.members).children.remove(key);
        }
    }

    /// Hands the listener back if this relay is doomed (invariant 4).
    pub(crate) fn listen(&self, listener: Listener) -> Result<Key, Listener> {
        let mut members = sync::lock(&self.members);
        if self.is_doomed() {
            return Err(listener);
        }
        Ok(members.listeners.insert(listener))
    }

    /// Returns the listener unless a sweep took it, for the caller to drop
    /// outside the lock (invariant 6).
    pub(crate) fn unlisten(&self, key: Key) -> Option<Listener> {
        if self.is_swept() {
            return None;
        }
        sync::lock(&self.members).listeners.remove(key)
    }

    /// Dooms this relay and all below it. Returns their listeners.
    pub(super) fn sweep(&self) -> Vec<Entries<Listener>> {
        let mut listeners = Vec::new();
        let take = |theirs: &mut Registry<Listener>| {
            if let Some(taken) = theirs.take_all() {
                listeners.push(taken); // invariant 4
            }
        };
        self.doom_all(|relay| &relay.swept, take);
        listeners
    }

    /// Dooms this relay and all below it, and leaves their listeners where they are,
    /// so that a mere check runs no user code.
    ///
    /// Returns the relays below, for the caller to drop outside its lock (invariant 6).
    #[cold]
    pub(super) fn expire(&self) -> Vec<Arc<Relay>> {
        self.doom_all(|relay| &relay.expired, |_| {})
    }

    /// Stops at relays that are `finished`, and finishes the rest, which it returns.
    ///
    /// It also walks through relays that another walk has doomed but not yet
    /// finished: that one may not have reached their children (invariant 2).
    #[inline]
    fn doom_all(
        &self,
        finished: impl Fn(&Relay) -> &AtomicBool,
        mut visit: impl FnMut(&mut Registry<Listener>),
    ) -> Vec<Arc<Relay>> {
        let mut below = Vec::new();
        if finished(self).load(Acquire) {
            return below;
        }
        self.doom(&mut visit, &mut below);
        let mut merges = BTreeSet::new();
        let (mut children, mut next) = (Vec::new(), 0);
        while let Some(relay) = below.get(next) {
            next += 1;
            // Invariant 7. Only a merge can be reached twice.
            let again = relay.is_merge && !merges.insert(Arc::as_ptr(relay));
            if !again && !finished(relay).load(Acquire) {
                relay.doom(&mut visit, &mut children);
                below.append(&mut children);
            }
        }
        for relay in below.iter().map(|relay| &**relay).chain([self]) {
            finished(relay).store(true, Release);
        }
        below
    }

    #[inline(always)]
    fn doom(&self, visit: impl FnOnce(&mut Registry<Listener>), children: &mut Vec<Arc<Relay>>) {
        let mut members = sync::lock(&self.members);
        self.doomed.store(true, Release);
        visit(&mut members.listeners);
        members.children.copy_into(children);
    }
}
