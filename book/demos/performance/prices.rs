//! Counts what each operation of the textbook context asks of the allocator.

#![allow(dead_code, reason = "the values are stored and never read")]

use std::time::Duration;

use grader::heap::{Counting, Mark, measure};
use textbook::Context;
use tokio::task::yield_now;
use tokio::time::sleep;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Id(u64);
struct Ids([u64; 10]);

fn row<T>(operation: &str, work: impl FnOnce() -> T) {
    let usage = measure(work).1;
    println!("{operation} | {} | {}", usage.allocations, usage.bytes);
}

// ANCHOR: no_leak
async fn call(parent: &Context) {
    let (ctx, _guard) = parent.with_timeout(Duration::from_secs(30));
    let _ = ctx.run(sleep(Duration::from_millis(5))).await;
} // `_guard` is dropped here, which cancels the timeout

async fn calls_leave_nothing(parent: &Context) {
    call(parent).await;
    yield_now().await; // lets the cancelled timer task end

    let mark = Mark::now();
    for _ in 0..1000 {
        call(parent).await;
        yield_now().await;
    }
    assert_eq!(mark.since().held, 0);
}
// ANCHOR_END: no_leak

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (ctx, _guard) = Context::background().with_value(Id(7)).with_cancel();
    // A parent's first child also pays for the map of children.
    let _first = ctx.with_cancel();
    let hour = Duration::from_secs(3600);

    println!("Operation | Allocations | Bytes");
    row("`clone`", || ctx.clone());
    row("`value`, `check`", || (ctx.value::<Id>(), ctx.check()));
    row("`with_value` of one `u64`", || ctx.with_value(Id(8)));
    row("the same, ten times", || {
        (0..10).fold(ctx.clone(), |ctx, id| ctx.with_value(Id(id)))
    });
    row("`with_value` of ten `u64`s in one struct", || {
        ctx.with_value(Ids([8; 10]))
    });
    row("`with_cancel`", || ctx.with_cancel());
    row("`with_timeout`", || ctx.with_timeout(hour));
    calls_leave_nothing(&ctx).await;
}
