//! A clock that gains a year each time that it is read, and sleeps that take no time.

#![allow(unsafe_code, reason = "it stands in for functions of the C library")]

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

pub use libc::timespec as Time;

const YEAR: i64 = 365 * 24 * 3600;

static IS_HURRIED: AtomicBool = AtomicBool::new(false);
static GAINED: AtomicI64 = AtomicI64::new(0);

thread_local! {
    static IS_THE_CHECK: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn hurry() {
    IS_THE_CHECK.set(true);
    IS_HURRIED.store(true, Ordering::SeqCst);
    let is_installed = Instant::now().elapsed() >= Duration::from_secs(YEAR as u64);
    assert!(is_installed, "the file needs `grader::hurried_clock!()`");
}

/// Hurried, a right answer that polls would spin, and be slow on a crowded machine.
pub(super) fn calm_down() {
    IS_HURRIED.store(false, Ordering::SeqCst);
}

/// # Safety
///
/// As for `clock_gettime`.
pub unsafe fn read(id: i32, time: *mut Time) -> i32 {
    // SAFETY: the caller's promise is the one that the kernel needs.
    let result = unsafe { libc::syscall(libc::SYS_clock_gettime, id, time) };
    let gain = || GAINED.fetch_add(YEAR, Ordering::SeqCst);
    let shift = match (id, IS_HURRIED.load(Ordering::SeqCst)) {
        // Below zero, so that no deadline which is computed from it lies in the kernel's future.
        (libc::CLOCK_MONOTONIC, true) => i64::MIN / 2 + gain(),
        (libc::CLOCK_REALTIME, true) => gain(),
        (libc::CLOCK_REALTIME, false) => GAINED.load(Ordering::SeqCst),
        _ => return result as i32,
    };
    // SAFETY: the kernel has just written there.
    unsafe { (*time).tv_sec += shift };
    result as i32
}

/// # Safety
///
/// As for `clock_nanosleep`.
pub unsafe fn sleep(id: i32, flags: i32, time: *const Time, left: *mut Time) -> i32 {
    // SAFETY: neither call has a precondition.
    let is_the_watchdog = unsafe { libc::gettid() == libc::getpid() };
    if IS_HURRIED.load(Ordering::SeqCst) && !IS_THE_CHECK.get() && !is_the_watchdog {
        thread::yield_now();
        return 0;
    }
    // SAFETY: the caller's promises are the ones that the kernel needs.
    match unsafe { libc::syscall(libc::SYS_clock_nanosleep, id, flags, time, left) } {
        0 => 0,
        _ => io::Error::last_os_error().raw_os_error().unwrap_or(0),
    }
}
