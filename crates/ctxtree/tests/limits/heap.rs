//! Rule 11: what stays on the heap under a long-lived parent.

use std::pin::pin;
use std::task::{self, Waker};
use std::time::Duration;

use allocation_counter::measure;
use ctxtree::Context;
use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;

const HOUR: Duration = Duration::from_hours(1);

fn start_waiting(ctx: &Context) {
    let mut cx = task::Context::from_waker(Waker::noop());
    assert!(pin!(ctx.done()).poll(&mut cx).is_pending());
}

/// A first, small round lets the parent allocate its own empty lists.
fn assert_nothing_is_left(count: usize, round: impl Fn(&Context, usize)) {
    let (parent, _guard) = Context::background().with_cancel();
    round(&parent, 1);
    assert_eq!(measure(|| round(&parent, count)).bytes_current, 0);
}

#[test]
fn a_million_children_come_and_go() {
    assert_nothing_is_left(1_000_000, |parent, count| {
        for _ in 0..count {
            // Waiting makes the parent learn of the child.
            let (child, _guard) = parent.with_cancel();
            start_waiting(&child);
        }
    });
}

#[test]
fn a_burst_is_given_back_although_its_newest_child_stays() {
    let (parent, _guard) = Context::background().with_cancel();
    let mut kept = None;
    let left = measure(|| {
        let mut burst = Vec::from_iter((0..50_000).map(|_| parent.with_cancel()));
        burst.iter().for_each(|(child, _)| start_waiting(child));
        kept = burst.pop();
    });
    assert!(
        left.bytes_max > 5_000_000 && left.bytes_current < 2_000,
        "{left:?}"
    );
}

#[test]
fn merges_that_are_dropped_and_never_cancelled() {
    let (other, _guard) = Context::background().with_cancel();
    assert_nothing_is_left(10_000, |parent, count| {
        (0..count).for_each(|_| start_waiting(&parent.merge(&other).merge(parent)));
    });
}

#[test]
fn abandoned_waits_and_stopped_callbacks() {
    assert_nothing_is_left(10_000, |parent, count| {
        for _ in 0..count {
            start_waiting(parent);
            assert!(parent.after_done(|| {}).stop());
        }
    });
}

#[test]
fn timers_and_the_tasks_of_callbacks() {
    let runtime = Builder::new_current_thread().enable_time().build().unwrap();
    assert_nothing_is_left(10_000, |parent, count| {
        runtime.block_on(async {
            for _ in 0..count {
                let (child, _guard) = parent.with_timeout(HOUR);
                start_waiting(&child);
                let handle = child.after_done(|| {});
                tokio::task::yield_now().await;
                drop(handle);
                tokio::task::yield_now().await;
            }
        });
    });
}

#[test]
fn contexts_under_a_long_lived_token() {
    let token = CancellationToken::new();
    assert_nothing_is_left(10_000, |parent, count| {
        (0..count).for_each(|_| start_waiting(&parent.with_token(&token)));
    });
}

#[test]
fn the_common_calls_allocate_once_or_not_at_all() {
    // ctxvet: allow(primitive-value) any value will do here
    let (parent, _guard) = Context::background().with_value(1_u8).with_cancel();
    let allocations = |call: &dyn Fn()| measure(call).count_total;
    assert_eq!(allocations(&|| drop(parent.with_cancel())), 1);
    assert_eq!(allocations(&|| drop(parent.with_timeout(HOUR))), 1);
    // ctxvet: allow(primitive-value) any value will do here
    assert_eq!(allocations(&|| drop(parent.with_value(2_u16))), 1);
    assert_eq!(allocations(&|| drop(parent.without_cancel())), 0);
    assert_eq!(
        allocations(&|| drop(parent.merge(&parent.without_cancel()))),
        0
    );
    assert_eq!(
        allocations(&|| _ = (parent.check(), parent.value::<u8>())),
        0
    );
}

#[test]
fn a_live_timeout_takes_under_172_bytes() {
    let (parent, _guard) = Context::background().with_cancel();
    let bytes = measure(|| drop(parent.with_timeout(HOUR))).bytes_max;
    assert!(bytes < 172, "{bytes}");
}
