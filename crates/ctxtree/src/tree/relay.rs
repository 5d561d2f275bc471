//! The way down the tree. Only a node with a child or a listener has a relay.
//!
//! A relay knows its children's relays and no node, so nothing that points down
//! keeps a context alive. The invariants cited here are those of `mod.rs`.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::{Acquire, Release};

use triomphe::Arc;

use crate::listener::Listener;
use crate::registry::{Key, Registry};
use crate::sync::{self, AtomicBool, Mutex};

/// A relay's key among the children of each parent.
pub(super) type Keys = [Option<Key>; 2];

#[derive(Default)]
pub(crate) struct Relay {
    /// The node is done. Written under the lock of `members`, read without it.
    doomed: AtomicBool,
    /// So is everything below it.
    swept: AtomicBool,
    is_merge: bool,
    pub(super) members: Mutex<Members>,
}

#[derive(Default)]
pub(super) struct Members {
    pub(super) children: Registry<Arc<Relay>>,
    listeners: Registry<Listener>,
    pub(super) keys: Keys,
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

    /// `None` if this relay is doomed (invariant 4).
    pub(super) fn adopt(&self, child: &Arc<Relay>) -> Option<Key> {
        let mut members = sync::lock(&self.members);
        (!self.is_doomed()).then(|| members.children.insert(child.clone()))
    }

    pub(super) fn forget(&self, child: Key) {
        sync::lock(&self.members).children.remove(child);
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

    /// Dooms this relay and all below it. Returns their listeners, and its own keys.
    ///
    /// It also walks through relays that another sweep has doomed but not yet
    /// finished: that one may not have reached their children (invariant 2).
    pub(super) fn sweep(&self) -> (Vec<Listener>, Keys) {
        let (mut listeners, mut below) = (Vec::new(), Vec::new());
        let keys = std::mem::take(&mut self.doom(&mut listeners, &mut below).keys);
        let mut merges = BTreeSet::new();
        let (mut children, mut next) = (Vec::new(), 0);
        while let Some(relay) = below.get(next) {
            next += 1;
            // Invariant 7. Only a merge can be reached twice.
            let again = relay.is_merge && !merges.insert(Arc::as_ptr(relay));
            if !again && !relay.is_swept() {
                drop(relay.doom(&mut listeners, &mut children));
                below.append(&mut children);
            }
        }
        for relay in below.iter().map(|relay| &**relay).chain([self]) {
            relay.swept.store(true, Release);
        }
        (listeners, keys)
    }

    fn doom(
        &self,
        listeners: &mut Vec<Listener>,
        children: &mut Vec<Arc<Relay>>,
    ) -> sync::MutexGuard<'_, Members> {
        let mut members = sync::lock(&self.members);
        self.doomed.store(true, Release);
        members.listeners.move_into(listeners); // invariant 4
        members.children.copy_into(children);
        members
    }
}
