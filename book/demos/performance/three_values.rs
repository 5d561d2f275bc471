//! Counts the allocations that storing three values takes.

#![allow(dead_code, reason = "the values are stored and never read")]

use std::sync::Arc;

use grader::heap::{Counting, measure};
use textbook::Context;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// ANCHOR: shown
struct Digest([u8; 256]);
struct Host(String);
struct Plan(Arc<str>);

fn cost<T: Send + Sync + 'static>(make: impl Fn() -> T) -> usize {
    let root = Context::background();
    let (_ctx, usage) = measure(|| root.with_value(make()));
    usage.allocations
}

fn main() {
    let host = String::from("eu");
    let plan = Arc::<str>::from("enterprise, billed annually");
    println!(
        "digest {}, host {}, plan {}",
        cost(|| Digest([7; 256])),
        cost(|| Host(host.clone())),
        cost(|| Plan(plan.clone())),
    );
}
// ANCHOR_END: shown
