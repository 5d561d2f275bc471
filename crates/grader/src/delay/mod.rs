//! Makes a real thread late, at no cost in time.
//!
//! A stage of a pipeline may be slow for any reason, and two kinds of mistake show only then: a
//! buffer lets the other stages run too far ahead, or a timeout takes the silence for an end.
//!
//! This needs 64-bit Linux. Elsewhere nothing is delayed, so a right answer passes, and a wrong one may.

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
#[doc(hidden)]
pub mod clock;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod linux;

use std::sync::{Condvar, Mutex};
use std::thread::JoinHandle;

static MAY_RESUME: Mutex<bool> = Mutex::new(false);
static RESUMED: Condvar = Condvar::new();

/// Blocks the calling thread until [`resume_ahead_of`] lets it go on.
pub fn pause() {
    let waited = RESUMED.wait_while(MAY_RESUME.lock().unwrap(), |may| !*may);
    *waited.unwrap() = false;
}

/// Ends one [`pause`], once every other thread is blocked. `late` is then stopped, wherever it is,
/// until every other thread is blocked again.
///
/// Threads that spin count as blocked after 10 ms of processor time.
pub fn resume_ahead_of<T>(late: &JoinHandle<T>) {
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    linux::ahead_of(
        std::os::unix::thread::JoinHandleExt::as_pthread_t(late),
        resume,
    );
    #[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
    {
        let _ = late;
        resume();
    }
}

fn resume() {
    *MAY_RESUME.lock().unwrap() = true;
    RESUMED.notify_one();
}

/// Until the end of the next [`resume_ahead_of`], every timeout and sleep of the answer's threads is
/// over at once. Call it before the learner's code, in a file that has [`hurried_clock!`].
///
/// [`hurried_clock!`]: crate::hurried_clock
pub fn expire_every_timeout() {
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    clock::hurry();
}

/// Defines the C library's clock and sleeps in the program itself, for [`expire_every_timeout`].
///
/// [`expire_every_timeout`]: crate::delay::expire_every_timeout
#[macro_export]
macro_rules! hurried_clock {
    () => {
        #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
        #[allow(unsafe_code, reason = "it replaces functions of the C library")]
        const _: () = {
            use $crate::delay::clock::{self, Time};

            // SAFETY, for both: the callers keep the promises of the C library's functions.
            #[unsafe(no_mangle)]
            unsafe extern "C" fn clock_gettime(id: i32, time: *mut Time) -> i32 {
                unsafe { clock::read(id, time) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn clock_nanosleep(
                id: i32,
                flags: i32,
                time: *const Time,
                left: *mut Time,
            ) -> i32 {
                unsafe { clock::sleep(id, flags, time, left) }
            }
        };
    };
}
