//! Emptied nodes and links, which each thread keeps for its next request.

use std::cell::RefCell;
use std::thread::LocalKey;

use triomphe::UniqueArc;

pub(crate) struct Spares<T> {
    kept: RefCell<Vec<UniqueArc<T>>>,
    most: usize,
}

impl<T> Spares<T> {
    pub(crate) const fn up_to(most: usize) -> Spares<T> {
        Spares {
            kept: RefCell::new(Vec::new()),
            // loom's primitives must not outlive the execution that made them.
            most: if cfg!(ctxtree_loom) { 0 } else { most },
        }
    }
}

#[inline]
pub(crate) fn take<T>(spares: &'static LocalKey<Spares<T>>) -> Option<UniqueArc<T>> {
    spares
        .try_with(|spares| spares.kept.borrow_mut().pop())
        .ok()?
}

/// Frees it if there are enough, or if the thread is ending.
#[inline]
pub(crate) fn keep<T>(spares: &'static LocalKey<Spares<T>>, emptied: UniqueArc<T>) {
    let mut emptied = Some(emptied);
    let _ = spares.try_with(|spares| {
        let mut kept = spares.kept.borrow_mut();
        if let Some(emptied) = emptied.take_if(|_| kept.len() < spares.most) {
            kept.push(emptied);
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
