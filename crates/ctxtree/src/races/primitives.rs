//! loom's stand-ins for what `sync` takes from the standard library and tokio.
//!
//! loom does not see triomphe's `Arc`. That hides the ordering a reference count
//! gives, which only makes these tests stricter.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use loom::sync::atomic::AtomicU64;
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU8};
pub(crate) use loom::sync::{Condvar, Mutex, MutexGuard};
use tokio::time::Instant;

loom::lazy_static! {
    pub(crate) static ref TICKETS: AtomicU64 = AtomicU64::new(1);
    static ref SECONDS: AtomicU64 = AtomicU64::new(0);
}

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A read-modify-write always sees the latest time, and a relaxed one orders nothing else.
pub(crate) fn now() -> Instant {
    *START + Duration::from_secs(SECONDS.fetch_add(0, Relaxed))
}

pub(crate) fn advance_one_second() {
    SECONDS.fetch_add(1, Relaxed);
}

/// Creating a static orders threads, so it is done before there are any.
pub(crate) fn start() {
    let _ = (&*TICKETS, &*SECONDS);
}

/// loom has none. The tree fills one only under a lock, so a flag is all that it takes.
pub(crate) struct OnceLock<T> {
    filled: AtomicBool,
    cell: std::sync::OnceLock<T>,
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        let (filled, cell) = Default::default();
        OnceLock { filled, cell }
    }
}

impl<T> OnceLock<T> {
    pub(crate) fn get(&self) -> Option<&T> {
        self.filled.load(Acquire).then(|| self.cell.get())?
    }

    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            assert!(self.cell.set(make()).is_ok(), "two threads filled it");
            self.filled.store(true, Release);
            self.cell.get().unwrap()
        })
    }

    pub(crate) fn take(&mut self) -> Option<T> {
        self.cell.take()
    }
}
