//! Counts the locks that a loop takes when it checks once for each slice of rows.

use grader::race::{Mutex, locks_taken};
use textbook::Error;

/// Checks as the textbook context does, with a mutex that keeps count.
#[derive(Default)]
struct Context(Mutex<Option<Error>>);

impl Context {
    fn check(&self) -> Result<(), Error> {
        self.0.lock().unwrap().map_or(Ok(()), Err)
    }
}

// ANCHOR: shown
fn total(ctx: &Context, rows: &[[u64; 4]]) -> Result<u64, Error> {
    let mut sum = 0;
    for slice in rows.chunks(250) {
        ctx.check()?;
        for row in slice {
            sum += row.iter().sum::<u64>();
        }
    }
    Ok(sum)
}
// ANCHOR_END: shown

fn main() {
    let rows = vec![[1; 4]; 250_000];
    let cells = total(&Context::default(), &rows).unwrap();
    println!("{cells} cells, {} locks", locks_taken());
}
