//! Rule 11: what stays on the heap under a long-lived parent.

use std::pin::pin;
use std::task::{self, Waker};
use std::time::Duration;

use allocation_counter::measure;
use ctxtree::Context;
use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;

const HOUR: Duration = Duration::from_hours(1);

struct Oldest;
struct Newer;

fn start_waiting(ctx: &Context) {
    let mut cx = task::Context::from_waker(Waker::noop());
    assert!(pin!(ctx.done()).poll(&mut cx).is_pending());
}

/// Fills this thread's spares, which belong to no parent, so that they cannot grow.
fn fill_spares() {
    let ctx = Context::background();
    drop(Vec::from_iter(
        (0..1000).map(|_| ctx.with_value(Oldest).with_cancel()),
    ));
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
    let burst = |count| {
        let mut burst = Vec::from_iter((0..count).map(|_| parent.with_cancel()));
        burst.iter().for_each(|(child, _)| start_waiting(child));
        burst.pop()
    };
    // This fills the thread's spares.
    burst(100);
    let mut kept = None;
    let left = measure(|| kept = burst(50_000));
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
fn a_thread_keeps_few_spares_and_no_large_value() {
    let small = measure(fill_spares).bytes_current;
    assert!(small < 10_000, "{small}");
    let large = measure(|| drop(Context::background().with_value([0_u8; 1000])));
    assert!(large.bytes_current <= 0, "{large:?}");
}

#[test]
fn a_thread_keeps_enough_for_its_longest_list_up_to_1024_links() {
    let allocations = |length| {
        let list = || (0..length).fold(Context::background(), |ctx, _| ctx.with_value(Newer));
        drop(list());
        let mut again = None;
        measure(|| again = Some(list())).count_total
    };
    // A link and its box for each value beyond the limit.
    assert_eq!([100, 1024, 1025, 5024].map(allocations), [0, 0, 2, 8000]);
}

#[test]
fn a_thread_keeps_16_nodes() {
    fill_spares();
    let mut held = Vec::with_capacity(17);
    let mut derive = || measure(|| held.push(Context::background().with_cancel())).count_total;
    assert_eq!([(); 16].map(|()| derive()), [0; 16]);
    assert_eq!(derive(), 1);
}

#[test]
fn a_threads_later_requests_allocate_nothing() {
    let (server, _guard) = Context::background().with_cancel();
    let request = || {
        let ctx = server.with_value(Oldest).with_value(Newer);
        let (ctx, _guard) = ctx.with_timeout(HOUR);
        for _ in 0..3 {
            let (call, _guard) = ctx.merge(&ctx.without_cancel()).with_timeout(HOUR);
            assert!(call.check().is_ok() && call.value::<Oldest>().is_some());
        }
    };
    request();
    assert_eq!(measure(request).count_total, 0);
}

#[test]
fn a_list_is_indexed_only_when_it_is_long_and_much_searched() {
    let list = |depth| {
        (1..depth).fold(Context::background().with_value(Oldest), |ctx, _| {
            ctx.with_value(Newer)
        })
    };
    let search = |ctx: &Context, times| {
        measure(|| (0..times).for_each(|_| assert!(ctx.value::<Oldest>().is_some()))).count_total
    };
    assert_eq!(search(&list(10), 1000), 0);
    let long = list(50);
    assert_eq!(search(&long, 10), 0);
    assert_ne!(search(&long, 100), 0);
    assert_eq!(search(&long, 1000), 0);

    // No request is searched twice, and the base that they share is indexed all the same.
    let base = list(50);
    let mut requests = (0..100).map(|_| search(&base.with_value(Newer), 1));
    // The base is charged for its own part of each walk, so it takes about 32 of them.
    let earned_by = requests.position(|allocations| allocations > 0);
    assert!(matches!(earned_by, Some(30..35)), "{earned_by:?}");

    // A walk through a merge allocates, and a lookup in its index does not.
    let merged = list(2).merge(&list(50));
    search(&merged, 1000);
    assert_eq!(search(&merged, 10), 0);
}

#[test]
fn a_lookup_through_a_merge_records_only_the_shared_links_of_a_long_list() {
    let allocations = |depth, shared: bool| {
        let mut list = vec![Context::background().with_value(Oldest)];
        (1..depth).for_each(|level| list.push(list[level - 1].with_value(Newer)));
        let merged = Context::background()
            .with_value(Newer)
            .merge(&list[depth - 1]);
        list.retain(|_| shared);
        measure(|| assert!(merged.value::<Oldest>().is_some())).count_total
    };
    // The one allocation is for the branch that is still to be searched.
    assert_eq!([allocations(100, true), allocations(1000, false)], [1, 1]);
    assert!(allocations(1000, true) > 1);
}

#[test]
fn a_live_timeout_takes_under_150_bytes() {
    const COUNT: u64 = 10_000;
    let (parent, _guard) = Context::background().with_cancel();
    let all = measure(|| {
        drop(Vec::from_iter(
            (0..COUNT).map(|_| parent.with_timeout(HOUR)),
        ))
    });
    assert!(all.bytes_max / COUNT < 150, "{all:?}");
}
