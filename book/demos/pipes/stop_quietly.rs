//! Writes numbers to a pipe whose reader has gone, and to a buffer that is too small.

use std::io::{self, ErrorKind, Write};

// ANCHOR: shown
fn count(mut output: impl Write) -> io::Result<()> {
    for number in 1..=1_000_000 {
        writeln!(output, "{number}")?;
    }
    Ok(())
}

fn describe(result: io::Result<()>) -> &'static str {
    match result {
        Ok(()) => "finished",
        Err(error) if error.kind() == ErrorKind::BrokenPipe => "cancelled",
        Err(_) => "failed",
    }
}

fn main() -> io::Result<()> {
    let (reader, writer) = io::pipe()?;
    drop(reader);
    println!("the reader has gone: {}", describe(count(writer)));

    let mut full_disk = [0_u8; 4]; // A slice implements `Write`. This one holds four bytes.
    println!("the disk is full: {}", describe(count(&mut full_disk[..])));
    Ok(())
}
// ANCHOR_END: shown

#[expect(dead_code, reason = "it would print a million lines")]
mod real_program {
    use super::{ErrorKind, count, io};

    // ANCHOR: real
    fn main() -> io::Result<()> {
        match count(io::stdout()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other,
        }
    }
    // ANCHOR_END: real
}
