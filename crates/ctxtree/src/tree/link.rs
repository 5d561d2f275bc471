//! The way down: a node's children and listeners. The invariants cited here are those of `mod.rs`.
//!
//! A linked node and its parent own each other. A cancel breaks that cycle, and every guard
//! cancels when it is dropped. A merge has no guard, so it leaves when its last owner does.

use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release};

use triomphe::Arc;

use super::{Inner, Node, State};
use crate::listener::Listener;
use crate::registry::{Key, Registry};
use crate::sync;
use crate::up::Up;

#[derive(Default)]
pub(super) struct Links {
    /// This node's key among the children of each parent.
    keys: [Option<Key>; 2],
    pub(super) children: Registry<Arc<Node>>,
    pub(super) listeners: Registry<Listener>,
}

impl Up<Node> {
    /// Establishes invariant 1, before a child is added. Returns false if the node is done.
    #[inline]
    pub(super) fn link(&self) -> bool {
        match self.is_linked() {
            true => self.is(State::Live),
            false => self.lock_and_link(),
        }
    }

    #[inline(never)]
    fn lock_and_link(&self) -> bool {
        self.links_if_live(&mut sync::lock(&self.inner)).is_some()
    }

    /// Hands the listener back if the node is done.
    pub(crate) fn listen(&self, listener: Listener) -> Result<Key, Listener> {
        match self.links_if_live(&mut sync::lock(&self.inner)) {
            Some(links) => Ok(links.listeners.insert(listener)),
            None => Err(listener),
        }
    }

    /// Links the node if need be. Only what is live takes new entries (invariant 2).
    #[inline]
    fn links_if_live<'a>(&self, inner: &'a mut Inner) -> Option<&'a mut Links> {
        if !self.is(State::Live) {
            return None;
        }
        let links = inner.links.get_or_insert_default();
        if !self.is_linked.load(Relaxed) {
            for (key, parent) in links.keys.iter_mut().zip(self.parents()) {
                let mut above = sync::lock(&parent.inner);
                let above = above.links.as_mut().filter(|_| parent.is(State::Live))?;
                *key = Some(above.children.insert(self.uncounted()));
            }
            self.is_linked.store(true, Release);
        }
        Some(links)
    }
}

impl Node {
    /// Returns the listener unless a cancel took it, for the caller to drop outside the lock.
    pub(crate) fn unlisten(&self, key: Key) -> Option<Listener> {
        if self.is(State::Canceled) {
            return None;
        }
        let mut inner = sync::lock(&self.inner);
        inner.links.as_mut()?.listeners.remove(key)
    }

    /// The caller owns the node too, so this frees nothing.
    #[inline]
    pub(super) fn unlink(&self, links: &mut Links) {
        for (key, parent) in links.keys.iter_mut().zip(self.parents()) {
            // A parent's cancel has taken all its children.
            if let Some(key) = key.take().filter(|_| !parent.is(State::Canceled))
                && let Some(above) = &mut sync::lock(&parent.inner).links
            {
                above.children.remove(key);
            }
        }
    }

    #[inline]
    pub(super) fn count_merge_owner(&self) {
        if self.parents[1].get().is_some() {
            self.merge_owners.fetch_add(1, Relaxed);
        }
    }

    #[inline]
    pub(super) fn uncount_merge_owner(&self) {
        if self.parents[1].get().is_some() && self.merge_owners.fetch_sub(1, AcqRel) == 1 {
            self.leave_parents();
        }
    }

    #[inline(never)]
    fn leave_parents(&self) {
        if let Some(links) = &mut sync::lock(&self.inner).links {
            self.unlink(links);
        }
    }
}
