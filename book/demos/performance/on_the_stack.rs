//! A chain whose links are local variables.

use grader::heap::{Counting, measure};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// ANCHOR: shown
struct Link<'a> {
    older: Option<&'a Link<'a>>,
    value: &'static str,
}

fn main() {
    let (oldest, usage) = measure(|| {
        let id = Link {
            older: None,
            value: "request 17",
        };
        let user = Link {
            older: Some(&id),
            value: "ada",
        };
        user.older.unwrap().value
    });
    println!("found {oldest}, with {} allocations", usage.allocations);
}
// ANCHOR_END: shown
