//! Reads the threads' states from `/proc`, and stops one with a signal.

#![allow(unsafe_code, reason = "std cannot stop a thread")]

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{fs, ptr, thread};

use cpu_time::{ProcessTime, ThreadTime};

/// Processor time, so that a crowded machine cannot use it up.
const SPINNING: Duration = Duration::from_millis(10);

static IS_STOPPED: AtomicU32 = AtomicU32::new(0);

/// `late` must not have been joined or detached.
pub(super) fn ahead_of(late: libc::pthread_t, resume: fn()) {
    until_the_others_wait();
    IS_STOPPED.store(1, Ordering::SeqCst);
    // SAFETY: the handler makes only one system call, and the caller holds the thread's handle.
    unsafe {
        libc::signal(libc::SIGUSR1, stop as *const () as libc::sighandler_t);
        libc::pthread_kill(late, libc::SIGUSR1);
    }
    resume();
    until_the_others_wait();
    super::clock::calm_down();
    IS_STOPPED.store(0, Ordering::SeqCst);
    futex(libc::FUTEX_WAKE, ptr::null());
}

fn until_the_others_wait() {
    let (all, own) = (ProcessTime::now(), ThreadTime::now());
    while all.elapsed().saturating_sub(own.elapsed()) < SPINNING {
        thread::sleep(Duration::from_micros(20));
        // One thread may wake another between the readings of the two. It then shows in the counts.
        if switches_if_asleep().is_some_and(|first| Some(first) == switches_if_asleep()) {
            return;
        }
    }
}

/// How often each other thread has gone to sleep, if all of them are asleep now.
fn switches_if_asleep() -> Option<Vec<String>> {
    // SAFETY: it has no precondition.
    let own = unsafe { libc::gettid() }.to_string();
    let mut switches = Vec::new();
    for thread in fs::read_dir("/proc/self/task").expect("Linux has /proc") {
        let folder = thread.ok()?.path();
        if !folder.ends_with(&own) {
            let status = fs::read_to_string(folder.join("status")).ok()?;
            status.contains("State:\tS").then_some(())?;
            switches.push(status.split_once("voluntary_ctxt_switches")?.1.to_owned());
        }
    }
    Some(switches)
}

extern "C" fn stop(_signal: i32) {
    // In case the thread was stopped inside the allocator, with a lock that the check needs.
    let limit = libc::timespec {
        tv_sec: 1,
        tv_nsec: 0,
    };
    // SAFETY: this is the thread's own `errno`, which the interrupted code may be about to read.
    unsafe {
        let errno = *libc::__errno_location();
        futex(libc::FUTEX_WAIT, &limit);
        *libc::__errno_location() = errno;
    }
}

/// Waits if [`IS_STOPPED`] is 1, or wakes one thread.
fn futex(operation: i32, limit: *const libc::timespec) {
    // SAFETY: the word is static, and the kernel checks the other pointer.
    unsafe { libc::syscall(libc::SYS_futex, IS_STOPPED.as_ptr(), operation, 1, limit) };
}
