//! Joining the way down, which a node puts off for as long as it can.
//! The invariants cited here are those of `mod.rs`.

use triomphe::Arc;

use super::Node;
use super::relay::Relay;
use crate::listener::Listener;
use crate::registry::Key;
use crate::sync;
use crate::up::Up;

impl Node {
    /// Puts a waker where any cancel will find it, unless one has come already.
    ///
    /// Most leaves guard one call. Their first waiter lodges with the parent, and
    /// so they never need a relay.
    pub(crate) fn add_waiter(&self, waiter: Listener) -> Result<(&Relay, Key), Listener> {
        if let (None, [Some(parent), None]) =
            (self.relay.get(), self.parents.each_ref().map(Up::get))
        {
            let mut inner = sync::lock(&self.inner);
            if inner.lodger.is_none() && self.is_live() {
                let key = parent.relay().listen(waiter)?;
                return Ok((parent.relay(), *inner.lodger.insert(key)));
            }
        }
        Ok((self.relay(), self.relay().listen(waiter)?))
    }

    /// Establishes invariant 1, before the first child or listener is added.
    #[inline(always)]
    pub(crate) fn relay(&self) -> &Relay {
        self.relay.get().unwrap_or_else(|| self.link())
    }

    #[inline(never)]
    fn link(&self) -> &Arc<Relay> {
        let _no_cancel_meanwhile = sync::lock(&self.inner);
        self.relay.get_or_init(|| {
            let relay = Relay::new(self.parents().count() == 2);
            let mut parents = self.parents().enumerate();
            let joins = |(slot, parent): (_, &Node)| {
                parent.is_live() && Relay::join(&relay, slot, parent.relay())
            };
            if !(self.is_live() && parents.all(joins)) {
                relay.sweep();
            }
            relay
        })
    }

    #[cfg(all(test, ctxtree_loom))]
    pub(crate) fn shared_relay(&self) -> Arc<Relay> {
        self.link().clone()
    }

    pub(super) fn leave_parents(&self, relay: &Relay) {
        for (slot, parent) in self.parents().enumerate() {
            relay.leave(slot, parent.relay());
        }
    }
}
