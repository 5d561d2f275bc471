//! Fixes the seeds of `HashMap` and of tokio, so that counts repeat.
//!
//! The textbook context cancels its children in a map's order. That is also the order of their
//! frees, on which the allocator's work depends by more than 1%.

use std::ffi::c_uint;

/// The standard library calls this through a weak symbol, so that a benchmark can replace it.
///
/// # Safety
///
/// `buffer` must be valid for writing `length` bytes, as for the C library's function.
#[expect(unsafe_code, reason = "it replaces a function of the C library")]
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: c_uint) -> isize {
    // SAFETY: the caller's promise.
    unsafe { buffer.write_bytes(0x5a, length) };
    length.cast_signed()
}
