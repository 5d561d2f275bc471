//! The cancellation tree: who is done, since when, and why.
//!
//! A node points at its parents (two, for a merge) and keeps them alive. A
//! cancel pushes one fact down, through the relays: *doomed*. The error and the
//! cause are pulled from above by whoever asks first, and kept. A deadline is a
//! time that each reader compares with the clock: the tree has no timers. The
//! first reader to find that it has passed dooms the relays below, as a cancel does.
//!
//! ```text
//! LIVE ──a cancel here, or an expiry──▶ CANCELING ──settle──▶ CANCELED or EXPIRED
//!   └─────────────────────────settle────────────────────────────▲
//! ```
//!
//! # Invariants
//!
//! 1. **Only leaves are lazy.** A node that has ever had a child has a relay,
//!    which is doomed or is known to each parent's. So a node's state, its
//!    parents and the clock tell that it is not done, at any depth, with no lock
//!    and no write. A listener is in the node's relay, or lodges in its parent's.
//!
//! 2. **Doom first, stamp second.** A cancel holds its node's lock while it
//!    dooms every relay below, and only then takes its place in the order of
//!    events. So nobody sees a cancel that a descendant could still miss. A
//!    parent that is seen live can only be cancelled later than any event known
//!    so far. And a reader that finds a doomed relay can wait for the stamp by
//!    locking its way up.
//!
//! 3. **An ending is written once**, under the node's lock, and is the earliest
//!    of the node's own cancel, its own deadline and its parents' endings.
//!
//! 4. **Nothing joins a doomed relay**, and a cancel's sweep takes its listeners,
//!    both under its lock. None is lost, and none fires twice. A deadline leaves
//!    them to their own timers, or to a later cancel.
//!
//! 5. **A thread holds one node's lock at most, and then one relay's.** So there
//!    is no deadlock.
//!
//! 6. **No user code runs under a lock.** That means wakers and callbacks, and
//!    also dropping either of them, a cause, or a node.
//!
//! 7. **Nothing recurses**, and no walk repeats finished work: a cancel stops at
//!    swept relays, and `settle` stops at settled and at live nodes.

mod cancel;
mod link;
mod relay;
mod settle;
#[cfg(all(test, not(ctxtree_loom)))]
mod tests;

use std::panic::Location;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread::LocalKey;
use std::time::Duration;

use tokio::time::Instant;
use triomphe::Arc;

use crate::cause::{Cause, Reason};
use crate::ending::Ending;
use crate::error::Error;
use crate::registry::Key;
use crate::spares::Spares;
use crate::sync::{self, AtomicU8, Mutex, OnceLock};
use crate::up::{Ancestor, Up};

pub(crate) use relay::Relay;

const LIVE: u8 = 0;
/// Done, but nobody has worked out yet which event came first.
const CANCELING: u8 = 1;
const CANCELED: u8 = 2;
const EXPIRED: u8 = 3;

// ANCHOR: node
#[derive(Default)]
pub(crate) struct Node {
    /// Only a merge has a second.
    parents: [Up<Node>; 2],
    /// The earliest deadline here or above.
    deadline: Option<Instant>,
    /// Where the node was made, and the cause given for its deadline.
    origin: Reason,
    /// This and `relay` are written under the lock of `inner`, and read without it.
    state: AtomicU8,
    /// The way down. Most leaves never have one.
    relay: OnceLock<Arc<Relay>>,
    inner: Mutex<Inner>,
}
// ANCHOR_END: node

#[derive(Default)]
struct Inner {
    ending: Option<Ending>,
    /// The key of this node's first waiter among its parent's listeners.
    lodger: Option<Key>,
}

impl Node {
    // In a debug build, `inline` would only make each caller compile this again.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(crate) fn child(parent: &Up<Node>, deadline: Option<Instant>, origin: Reason) -> Up<Node> {
        let mut node = Up::<Node>::blank();
        (node.origin, node.deadline) = (origin, deadline);
        node.set_parent(0, parent);
        Up::new(node)
    }

    pub(crate) fn with_timeout(parent: &Up<Node>, timeout: Duration, origin: Reason) -> Up<Node> {
        let now = sync::now();
        let node = Node::child(parent, now.checked_add(timeout), origin);
        node.inherit_ending(|| now);
        node
    }

    pub(crate) fn with_deadline(parent: &Up<Node>, deadline: Instant, origin: Reason) -> Up<Node> {
        let node = Node::child(parent, Some(deadline), origin);
        node.inherit_ending(sync::now);
        node
    }

    pub(crate) fn merge(first: &Up<Node>, second: &Up<Node>, origin: Reason) -> Up<Node> {
        let mut node = Up::<Node>::blank();
        node.origin = origin;
        node.set_parent(0, first);
        node.set_parent(1, second);
        Up::new(node)
    }

    #[inline(always)]
    fn set_parent(&mut self, slot: usize, up: &Up<Node>) {
        let Some(parent) = up.get() else { return };
        parent.relay(); // invariant 1
        if let Some(inherited) = parent.deadline {
            self.deadline = Some(self.deadline.map_or(inherited, |own| own.min(inherited)));
        }
        self.parents[slot] = up.clone();
    }

    /// For a new node. A deadline set in the past must not get ahead of an ending
    /// that the parent had before this node existed.
    #[inline]
    fn inherit_ending(&self, now: impl FnOnce() -> Instant) {
        if let (Some(_), Some(parent)) = (self.own_deadline(), self.parents().next())
            && let Some(ending) = parent.settled_ending(now)
        {
            self.end(&mut sync::lock(&self.inner), ending);
        }
    }

    #[inline]
    pub(crate) fn parents(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.parents.iter().filter_map(Up::get)
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// The deadline, if it is this node that set it. A tie goes to the parent.
    #[inline]
    pub(crate) fn own_deadline(&self) -> Option<Instant> {
        self.deadline.filter(|_| {
            self.parents()
                .all(|parent| parent.deadline != self.deadline)
        })
    }

    pub(crate) fn location(&self) -> &'static Location<'static> {
        self.origin.location()
    }

    // ANCHOR: check
    /// Reads the clock `now` only if there is a deadline to compare it with.
    #[inline]
    pub(crate) fn check(&self, now: impl FnOnce() -> Instant) -> Result<(), Error> {
        // Invariant 1: there is no need to look higher than the parents.
        if self.state.load(Acquire) == LIVE && self.parents_are_live() && !self.is_due(now) {
            return Ok(());
        }
        Err(self.error())
    }
    // ANCHOR_END: check

    pub(crate) fn cause(&self) -> Option<Cause> {
        self.settled_ending(sync::now).map(Ending::into_cause)
    }

    #[inline]
    fn end(&self, inner: &mut Inner, ending: Ending) {
        let state = match ending.kind() {
            Error::Canceled => CANCELED,
            Error::DeadlineExceeded => EXPIRED,
        };
        inner.ending = Some(ending);
        self.state.store(state, Release);
    }

    #[inline]
    fn settled_ending(&self, now: impl FnOnce() -> Instant) -> Option<Ending> {
        self.check(now).err()?;
        self.settle();
        self.ending()
    }

    fn ending(&self) -> Option<Ending> {
        sync::lock(&self.inner).ending.clone()
    }

    /// Not cancelled, doomed or settled. Its deadline may have passed unseen.
    #[inline]
    fn is_live(&self) -> bool {
        self.state.load(Acquire) == LIVE && !self.relay.get().is_some_and(|r| r.is_doomed())
    }

    #[inline]
    fn parents_are_live(&self) -> bool {
        self.parents().all(Node::is_live)
    }

    #[inline]
    fn is_canceled(&self) -> bool {
        self.state.load(Acquire) == CANCELED
    }

    #[inline]
    fn is_due(&self, now: impl FnOnce() -> Instant) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= now())
    }
}

thread_local!(static SPARE_NODES: Spares<Node> = const { Spares::up_to(16) });

impl Ancestor for Node {
    const SPARES: &'static LocalKey<Spares<Node>> = &SPARE_NODES;

    #[inline]
    fn empty(&mut self) -> &mut [Up<Node>; 2] {
        if let Some(relay) = self.relay.take() {
            self.leave_parents(&relay);
        }
        (self.state, self.deadline, self.origin) = Default::default();
        *sync::get_mut(&mut self.inner) = Inner::default();
        &mut self.parents
    }
}
