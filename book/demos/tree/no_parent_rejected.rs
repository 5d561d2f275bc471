//! Two attempts to derive a context from nothing.

use textbook::Context;

// ANCHOR: shown
fn absent(parent: Option<Context>) {
    let _child = parent.with_cancel();
}

fn never_set() {
    let parent: Context;
    let _child = parent.with_cancel();
}
// ANCHOR_END: shown

fn main() {
    never_set();
    absent(None);
}
