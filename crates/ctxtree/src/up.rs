//! The pointer by which a child keeps its ancestors alive.
//!
//! A change to a reference count is most of what deriving a context costs, so
//! this makes as few as it can. triomphe's `Arc` has no weak count to change, and
//! the last owner can see that it is the last with a plain read.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::thread::LocalKey;

use triomphe::{Arc, UniqueArc};

use crate::spares::{self, Spares};

const NOT_NONE: &str = "this pointer was made by `Up::new`";

/// `drop` leaves `None` behind, which needs no second destructor.
pub(crate) struct Up<T: Ancestor>(ManuallyDrop<Option<Arc<T>>>);

pub(crate) trait Ancestor: Default + 'static {
    const SPARES: &'static LocalKey<Spares<Self>>;

    fn gain_owner(&self) {}

    /// Called before the reference count goes down.
    fn lose_owner(&self) {}

    /// Makes one that has lost its last owner as good as new, except for the
    /// parents, which it points out for the caller to take.
    fn empty(&mut self) -> &mut [Up<Self>; 2];
}

impl<T: Ancestor> Up<T> {
    pub(crate) const NONE: Up<T> = Up(ManuallyDrop::new(None));

    /// An empty one to fill in and give to `new`. Building it on the stack and moving
    /// it would stall the processor, which cannot read in one piece what it wrote in two.
    #[inline]
    pub(crate) fn blank() -> UniqueArc<T> {
        spares::take(T::SPARES).unwrap_or_else(allocate)
    }

    #[inline]
    pub(crate) fn new(filled: UniqueArc<T>) -> Up<T> {
        Up(ManuallyDrop::new(Some(filled.shareable())))
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        self.0.as_deref()
    }

    /// A reference that is not reported to [`Ancestor::gain_owner`].
    #[inline]
    pub(crate) fn uncounted(&self) -> Arc<T> {
        Option::clone(&self.0).expect(NOT_NONE)
    }

    pub(crate) fn owners(&self) -> usize {
        self.0.as_ref().map_or(0, Arc::strong_count)
    }

    #[inline]
    fn take_if_last(&mut self) -> Option<UniqueArc<T>> {
        let owned = self.0.take()?;
        owned.lose_owner();
        Arc::try_unique(owned).map_or_else(Arc::into_unique, Some)
    }
}

/// For a pointer that is known not to be `NONE`.
impl<T: Ancestor> Deref for Up<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.get().expect(NOT_NONE)
    }
}

impl<T: Ancestor> Default for Up<T> {
    #[inline]
    fn default() -> Up<T> {
        Up::NONE
    }
}

impl<T: Ancestor> Clone for Up<T> {
    #[inline]
    fn clone(&self) -> Up<T> {
        self.get().inspect(|it| it.gain_owner());
        Up(self.0.clone())
    }
}

impl<T: Ancestor> Drop for Up<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(last) = self.take_if_last() {
            release_all(last);
        }
    }
}

#[inline(never)]
fn allocate<T: Default>() -> UniqueArc<T> {
    UniqueArc::new(T::default())
}

/// A loop, where destructors that called each other would overflow the stack.
#[inline(never)]
fn release_all<T: Ancestor>(mut last: UniqueArc<T>) {
    for chain in 1.. {
        let [first, second] = last.empty();
        if second.get().is_some() {
            return release_branches(last, chain);
        }
        let next = first.take_if_last();
        spares::keep(T::SPARES, last, chain);
        match next {
            Some(next) => last = next,
            None => return,
        }
    }
}

/// The same from the first merge on, which takes a list of those still to do.
#[cold]
fn release_branches<T: Ancestor>(mut last: UniqueArc<T>, chain: usize) {
    let mut later = Vec::new();
    for chain in chain.. {
        let [first, second] = last.empty().each_mut().map(Up::take_if_last);
        spares::keep(T::SPARES, last, chain);
        later.extend(second);
        match first.or_else(|| later.pop()) {
            Some(next) => last = next,
            None => return,
        }
    }
}
