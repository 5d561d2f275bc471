//! Emptied nodes and links, which each thread keeps for its next request.

use std::cell::RefCell;
use std::thread::LocalKey;

use triomphe::UniqueArc;

/// A thread never keeps more of a kind, however long its chains are.
const MOST: usize = 1024;

pub(crate) struct Spares<T> {
    kept: RefCell<Vec<UniqueArc<T>>>,
    usual: usize,
}

impl<T> Spares<T> {
    pub(crate) const fn usually(usual: usize) -> Spares<T> {
        let kept = RefCell::new(Vec::new());
        Spares { kept, usual }
    }
}

#[inline]
pub(crate) fn take<T>(spares: &'static LocalKey<Spares<T>>) -> Option<UniqueArc<T>> {
    spares
        .try_with(|spares| spares.kept.borrow_mut().pop())
        .ok()?
}

/// Frees it if there are enough, or if the thread is ending. `chain` counts those that one drop
/// has emptied so far: a thread keeps enough to build its longest chain again.
#[inline(always)]
pub(crate) fn keep<T>(spares: &'static LocalKey<Spares<T>>, emptied: UniqueArc<T>, chain: usize) {
    let mut emptied = Some(emptied);
    let _ = spares.try_with(|spares| {
        let mut kept = spares.kept.borrow_mut();
        // loom's primitives must not outlive the execution that made them.
        if !cfg!(ctxtree_loom) && (kept.len() < spares.usual || kept.len() < chain.min(MOST)) {
            kept.push(emptied.take().expect("it is taken only here"));
        }
    });
    if let Some(emptied) = emptied {
        free(emptied);
    }
}

/// A plain drop would change the reference count first.
#[inline(never)]
fn free<T>(emptied: UniqueArc<T>) {
    drop(UniqueArc::into_inner(emptied));
}
