//! Makes chance repeat, so that the same answer gets the same verdict.
//!
//! `select!` and `HashMap` both take their seeds from the standard library, which on Linux asks
//! `getrandom` through a weak symbol. Each runtime still gets another seed than the one before.
//! Elsewhere the seeds are the system's, and only the repeats of a check guard against luck.

/// Defines `getrandom` in the program itself, where the linker cannot leave it out.
#[doc(hidden)]
#[macro_export]
macro_rules! fixed_entropy {
    () => {
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code, reason = "it replaces a function of the C library")]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: u32) -> isize {
            // SAFETY: as for the C library's function, `buffer` is valid for `length` bytes.
            unsafe { buffer.write_bytes($crate::entropy::next_byte(), length) };
            length.cast_signed()
        }
    };
}

/// Each thread asks once. Two threads that got the same would draw the same jitter.
pub fn next_byte() -> u8 {
    use std::sync::atomic::{AtomicU8, Ordering};

    static NEXT: AtomicU8 = AtomicU8::new(0x5a);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
