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
    /// So is everything below it.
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
        if self.is_doomed() {
            return None;
        }
        sync::lock(&self.members).listeners.remove(key)
    }

    /// Dooms this relay and all below it. Returns their listeners.
    ///
    /// It also walks through relays that another sweep has doomed but not yet
    /// finished: that one may not have reached their children (invariant 2).
    pub(super) fn sweep(&self) -> Vec<Entries<Listener>> {
        let (mut listeners, mut below) = (Vec::new(), Vec::new());
        self.doom(&mut listeners, &mut below);
        let mut merges = BTreeSet::new();
        let (mut children, mut next) = (Vec::new(), 0);
        while let Some(relay) = below.get(next) {
            next += 1;
            // Invariant 7. Only a merge can be reached twice.
            let again = relay.is_merge && !merges.insert(Arc::as_ptr(relay));
            if !again && !relay.is_swept() {
                relay.doom(&mut listeners, &mut children);
                below.append(&mut children);
            }
        }
        for relay in below.iter().map(|relay| &**relay).chain([self]) {
            relay.swept.store(true, Release);
        }
        listeners
    }

    fn doom(&self, listeners: &mut Vec<Entries<Listener>>, children: &mut Vec<Arc<Relay>>) {
        let mut members = sync::lock(&self.members);
        self.doomed.store(true, Release);
        listeners.extend(members.listeners.take_all()); // invariant 4
        members.children.copy_into(children);
    }
}
