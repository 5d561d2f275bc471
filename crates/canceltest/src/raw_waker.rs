//! A waker that runs code when it is cloned, which `std::task::Wake` has no method for. This is
//! the crate's only `unsafe`.
//!
//! The argument. A waker's data pointer comes from `Box::<H>::into_raw` in `raw`, which pairs it
//! with the table for that same `H`. A clone gets a box of its own, so each box has one owner:
//! one `Waker`. That `Waker` calls `wake` or `drop` once and last, and only these free the box.
//! Before then, `clone` and `wake_by_ref` only borrow it, immutably. A `Waker` may be used from
//! any thread and kept for any time, which `H: Send + Sync + 'static` allows.

#![allow(unsafe_code)]

use std::task::{RawWaker, RawWakerVTable, Waker};

pub(crate) trait Hooks: Clone + Send + Sync + 'static {
    fn wake(&self);
}

/// Cloning the waker calls `H::clone`.
pub(crate) fn waker<H: Hooks>(hooks: H) -> Waker {
    // SAFETY: the table keeps the contract of `RawWaker`, as argued above.
    unsafe { Waker::from_raw(raw(hooks)) }
}

fn raw<H: Hooks>(hooks: H) -> RawWaker {
    let table = const {
        &RawWakerVTable::new(
            // SAFETY: `clone` borrows a live box.
            |data| raw(unsafe { &*data.cast::<H>() }.clone()),
            // SAFETY: `wake` is the last use of the box by its one owner.
            |data| unsafe { Box::from_raw(data.cast::<H>().cast_mut()) }.wake(),
            // SAFETY: `wake_by_ref` borrows a live box.
            |data| unsafe { &*data.cast::<H>() }.wake(),
            // SAFETY: `drop` is the last use of the box by its one owner.
            |data| drop(unsafe { Box::from_raw(data.cast::<H>().cast_mut()) }),
        )
    };
    RawWaker::new(Box::into_raw(Box::new(hooks)).cast(), table)
}
