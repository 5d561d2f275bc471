//! A handler that also looks inside an `io::Error`.

use std::error::Error as StdError;
use std::io;

use textbook::Error;

// ANCHOR: shown
fn status(error: &(dyn StdError + 'static)) -> u16 {
    // New: look inside an `io::Error` with `get_ref`.
    if let Some(io_error) = error.downcast_ref::<io::Error>() {
        return match io_error.get_ref() {
            Some(inner) => status(inner),
            None => 500,
        };
    }
    // As before: look inside any other wrapper with `source`.
    match error.downcast_ref::<Error>() {
        Some(Error::Canceled) => 499,
        Some(Error::DeadlineExceeded) => 504,
        None => match error.source() {
            Some(inner) => status(inner),
            None => 500,
        },
    }
}

fn main() {
    let error = io::Error::other(Error::Canceled);
    println!("status {}: {error}", status(&error));
}
// ANCHOR_END: shown
