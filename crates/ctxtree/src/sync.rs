//! Everything through which threads meet, in one place so that loom can stand in.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::AcqRel;

#[cfg(all(test, ctxtree_loom))]
use crate::races::primitives;
pub(crate) use primitives::{AtomicBool, AtomicU8, Condvar, Mutex, MutexGuard, OnceLock, now};

#[cfg(not(all(test, ctxtree_loom)))]
mod primitives {
    use std::sync::atomic::AtomicU64;
    pub(crate) use std::sync::atomic::{AtomicBool, AtomicU8};
    pub(crate) use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};

    pub(crate) static TICKETS: AtomicU64 = AtomicU64::new(1);

    #[inline]
    pub(crate) fn now() -> tokio::time::Instant {
        tokio::time::Instant::now()
    }
}

/// Whoever takes a later ticket sees all that was written before an earlier one.
#[inline]
pub(crate) fn next_ticket() -> u64 {
    primitives::TICKETS.fetch_add(1, AcqRel)
}

/// No user code runs under these locks, so poison would mean nothing.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub(crate) fn get_mut<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}
