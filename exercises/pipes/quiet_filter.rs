//! This program prints the lines of its input that contain "ERROR". With `| head -n 1` after it, it
//! panics.
//!
//! Repair it, so that:
//! - when a write fails with `BrokenPipe`, it stops reading, writes nothing to standard error and
//!   exits with status 0. (You may buffer the output. Then the write that fails comes later.)
//! - any other failure to read or write still makes it exit with another status.

use std::io;

pub fn main() -> io::Result<()> {
    for line in io::stdin().lines() {
        let line = line?;
        if line.contains("ERROR") {
            println!("{line}");
        }
    }
    Ok(())
}
