//! The cancellation tree: which contexts are done, and why.
//!
//! | Word | Means |
//! |---|---|
//! | node | One call of `with_cancel`, `with_timeout` or `merge`. It keeps its parents alive. |
//! | linked | Its parents have it among their children, so that a cancel of theirs reaches it. |
//! | listener | A task's waker, or a callback of `after_done`. |
//! | ending | The error and the cause of a node that is done, with the time of that event. |
//! | sweep | Ending a node together with all the linked nodes below it. |
//!
//! The tree has no timers. A deadline is a time that each reader compares with the
//! clock, and the first reader to find that it has passed ends the nodes that have it.
//!
//! # Invariants
//!
//! 1. **A node with a child or a listener is linked, and so is a merge.** Any other
//!    node is a leaf that its parent does not know, which makes it cheap to create and
//!    to cancel. Such a leaf learns of its parent's end by looking. Since that parent is
//!    linked, nobody has to look higher: two states and the clock show that a node is
//!    live, at any depth.
//!
//! 2. **A node ends once, under its lock.** Whoever gets there first compares the time
//!    of the event with the node's deadline, and the earlier one is the ending. Nothing
//!    is added to a node that is not live, and a cancel takes the listeners under the
//!    same lock. So no listener is lost, and none fires twice.
//!
//! 3. **A sweep seems to happen in one instant.** It first marks every node as `Ending`,
//!    then reads the clock if any has a deadline to compare, and then writes the endings.
//!    A reader that meets a marked node waits for the sweep. One lock lets only one sweep
//!    run at a time, so two cancels reach all merges in the same order. A node with no
//!    linked child ends without that lock. That is the usual case, because inner guards
//!    are dropped before outer ones.
//!
//! Locks are taken in one order: the sweep's, a child's, its parent's. No user code runs
//! under any of them, and that includes dropping a waker, a callback, a cause or a node.
//!
//! # A race, step by step
//!
//! A leaf's deadline is at 10 ms. Thread A cancels its grandparent at about that time,
//! while thread B checks the leaf. B reads the clock, sees 10 ms, and locks the parent.
//!
//! - If A has marked the parent, B waits for the sweep. B then compares the time in the
//!   parent's ending with the deadline.
//! - If not, A has yet to read the clock, and will see 10 ms or later. So the deadline
//!   came first, and B ends the leaf with it.
//!
//! Either way, a sibling with the same deadline gets the same answer whenever it is asked.

mod end;
mod link;
#[cfg(all(test, not(ctxtree_loom)))]
mod tests;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread::LocalKey;
use std::time::Duration;

use tokio::time::Instant;

use crate::cause::{Cause, Place, Reason};
use crate::ending::{Deadline, Ending};
use crate::error::Error;
use crate::spares::Spares;
use crate::sync::{self, AtomicBool, AtomicU8, AtomicU32, Mutex};
use crate::up::{Ancestor, Up};
use link::Links;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// Nobody has ended it. Its deadline may have passed, or its parent ended, unseen.
    Live = 0,
    /// A sweep has marked it (invariant 3).
    Ending,
    Canceled,
    Expired,
}

#[derive(Default)]
pub(crate) struct Node {
    /// Only a merge has a second.
    parents: [Up<Node>; 2],
    /// The earliest deadline here or above.
    deadline: Option<Deadline>,
    /// Where the node was made.
    location: Option<Place>,
    /// This and `is_linked` are written under the lock of `inner`, and read without it.
    state: AtomicU8,
    is_linked: AtomicBool,
    /// If so, a cancel here must note its time, for that child to compare with its deadline.
    has_had_a_timed_child: AtomicBool,
    /// For a merge: its owners, not counting the parents' lists of children.
    merge_owners: AtomicU32,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    /// The time and the reason of its [`Ending`]. The state has the kind.
    ending: Option<(Option<Instant>, Reason)>,
    /// The children and the listeners. Most nodes never have any.
    links: Option<Box<Links>>,
}

impl Node {
    // In a debug build, `inline` would only make each caller compile this again.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(crate) fn child(parent: &Up<Node>, location: Place) -> Up<Node> {
        let mut node = Up::<Node>::blank();
        node.location = Some(location);
        if let Some(above) = parent.get() {
            node.parents[0] = parent.clone();
            if above.deadline.is_some() {
                node.deadline.clone_from(&above.deadline);
            }
            if !parent.link() {
                node.be_born_done(above);
            }
        }
        Up::new(node)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_timeout(parent: &Up<Node>, timeout: Duration, reason: Reason) -> Up<Node> {
        let now = sync::now();
        Node::with_deadline(parent, now.checked_add(timeout), reason, || now)
    }

    /// `deadline` is `None` if it is too far off to represent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_deadline(
        parent: &Up<Node>,
        deadline: Option<Instant>,
        reason: Reason,
        now: impl FnOnce() -> Instant,
    ) -> Up<Node> {
        let mut node = Up::<Node>::blank();
        node.location = Some(reason.location());
        let own = deadline.map(|at| Deadline { at, reason });
        let inherited = parent.get().and_then(|above| above.deadline.as_ref());
        node.deadline = Deadline::earlier(inherited, own);
        if let Some(above) = parent.get() {
            node.parents[0] = parent.clone();
            if !above.has_had_a_timed_child.load(Relaxed) {
                above.has_had_a_timed_child.store(true, Relaxed);
            }
            // Or a deadline set in the past could get ahead of one that has passed unseen.
            if !parent.link() || above.is_due(now) {
                node.be_born_done(above);
            }
        }
        Up::new(node)
    }

    pub(crate) fn merge(parents: [&Up<Node>; 2], location: Place) -> Up<Node> {
        let mut node = Up::<Node>::blank();
        (node.location, node.parents) = (Some(location), parents.map(Up::clone));
        node.deadline =
            Deadline::earlier(parents[0].deadline.as_ref(), parents[1].deadline.clone());
        node.merge_owners = AtomicU32::new(1);
        let mut done = parents.into_iter();
        if let Some(done) = done.find(|parent| !parent.link() || parent.is_due(sync::now)) {
            node.be_born_done(done);
        }
        let node = Up::new(node);
        if !node.link() {
            // Only a linked merge would hear from its second parent, so it is ended now.
            node.settle();
        }
        node
    }

    #[cold]
    fn be_born_done(&self, parent: &Node) {
        let ending = parent.settle();
        self.write_ending(&mut sync::lock(&self.inner), ending);
    }

    /// Reads the clock `now` only if there is a deadline to compare it with.
    #[inline]
    pub(crate) fn check(&self, now: impl FnOnce() -> Instant) -> Result<(), Error> {
        if self.has_ended() || self.is_due(now) {
            return Err(self.error());
        }
        Ok(())
    }

    /// Invariant 1: there is no need to look higher than the parent.
    #[inline]
    pub(crate) fn has_ended(&self) -> bool {
        !self.is(State::Live) || !self.parent_is(State::Live)
    }

    pub(crate) fn cause(&self) -> Option<Cause> {
        self.check(sync::now).err()?;
        let Ending { kind, reason, .. } = self.settle();
        Some(Cause::new(kind, reason))
    }

    #[cfg(feature = "stream")]
    #[inline]
    pub(crate) fn first_parent(&self) -> &Up<Node> {
        &self.parents[0]
    }

    #[inline]
    pub(crate) fn is_linked(&self) -> bool {
        self.is_linked.load(Acquire)
    }

    #[inline]
    pub(crate) fn parents(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.parents.iter().filter_map(Up::get)
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.deadline.as_ref().map(|deadline| deadline.at)
    }

    /// The parent from which it has its deadline, unless it set that itself.
    pub(crate) fn deadline_is_from(&self) -> Option<&Node> {
        let mut parents = self.parents();
        parents.find(|parent| parent.deadline() == self.deadline())
    }

    #[inline]
    pub(crate) fn location(&self) -> Place {
        self.location.expect("every constructor sets it")
    }

    #[inline]
    fn is(&self, state: State) -> bool {
        self.state.load(Acquire) == state as u8
    }

    /// A root counts as having a parent that is live for ever.
    #[inline]
    fn parent_is(&self, state: State) -> bool {
        (self.parents[0].get()).map_or(state == State::Live, |parent| parent.is(state))
    }

    #[inline]
    fn is_due(&self, now: impl FnOnce() -> Instant) -> bool {
        self.deadline().is_some_and(|deadline| deadline <= now())
    }

    #[inline]
    fn write_ending(&self, inner: &mut Inner, ending: Ending) {
        let state = match ending.kind {
            Error::Canceled => State::Canceled,
            Error::DeadlineExceeded => State::Expired,
        };
        inner.ending = Some((ending.at, ending.reason));
        self.state.store(state as u8, Release);
    }

    fn read_ending(&self, inner: &Inner) -> Option<Ending> {
        let (at, reason) = inner.ending.clone()?;
        let kind = match self.is(State::Canceled) {
            true => Error::Canceled,
            false => Error::DeadlineExceeded,
        };
        Some(Ending { kind, at, reason })
    }
}

thread_local!(static SPARE_NODES: Spares<Node> = const { Spares::usually(16) });

impl Ancestor for Node {
    const SPARES: &'static LocalKey<Spares<Node>> = &SPARE_NODES;

    #[inline]
    fn gain_owner(&self) {
        self.count_merge_owner();
    }

    #[inline]
    fn lose_owner(&self) {
        self.uncount_merge_owner();
    }

    /// The box of links stays for the next use. It is empty, since each entry had an owner.
    #[inline]
    fn empty(&mut self) -> &mut [Up<Node>; 2] {
        (self.state, self.is_linked, self.has_had_a_timed_child) = Default::default();
        self.deadline = None;
        sync::get_mut(&mut self.inner).ending = None;
        &mut self.parents
    }
}
