//! Rule 9: how long values live. The scripts test what a lookup finds.

use ctxtree::Context;

use crate::probes::{Counter, OnDrop};

#[test]
fn a_value_is_dropped_once_with_the_last_context_that_can_reach_it() {
    let drops = Counter::default();
    let first = Context::background().with_value(OnDrop::new(drops.callback()));
    let second = Context::background().with_value(OnDrop::new(drops.callback()));
    // ctxvet: allow(primitive-value) any value will do here
    let merged = first.with_value(1).merge(&second).without_cancel();
    drop((first, second));
    assert_eq!(drops.get(), 0);
    drop(merged);
    assert_eq!(drops.get(), 2);
}

#[test]
fn a_guard_keeps_no_value_alive() {
    let drops = Counter::default();
    let (ctx, _guard) = Context::background()
        .with_value(OnDrop::new(drops.callback()))
        .with_cancel();
    drop(ctx);
    assert_eq!(drops.get(), 1);
}

#[test]
fn values_of_any_size_and_alignment_are_found() {
    #[repr(align(256))]
    struct Aligned([u8; 4096]);
    let ctx = Context::background()
        .with_value(())
        .with_value(Aligned([7; 4096]));
    assert_eq!(ctx.value::<()>(), Some(&()));
    assert_eq!(ctx.value::<Aligned>().unwrap().0, [7; 4096]);
}
