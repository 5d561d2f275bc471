//! What can only be seen from inside the tree.

use std::pin::pin;
use std::task::{self, Waker};
use std::thread;
use std::time::Duration;

use super::*;
use crate::Context;

fn node(ctx: &Context) -> &Up<Node> {
    &ctx.node
}

fn children(ctx: &Context) -> usize {
    let mut children = Vec::new();
    sync::lock(&node(ctx).relay().members)
        .children
        .copy_into(&mut children);
    children.len()
}

#[test]
fn many_threads_check_a_live_context_with_no_lock_and_no_write() {
    let (parent, _guard) = Context::background().with_cancel();
    let (ctx, _guard) = parent.with_timeout(Duration::from_hours(1));
    let nodes = [node(&parent), node(&ctx)];
    let shared_words = || {
        nodes.map(|node| {
            let relay = node.relay.get();
            let flags = relay.map(|relay| (relay.is_doomed(), relay.is_swept(), Arc::count(relay)));
            (node.state.load(Acquire), flags, node.owners())
        })
    };
    let before = shared_words();

    // A check that took a lock would never return.
    let _locks = nodes.map(|node| sync::lock(&node.inner));
    let _lock = sync::lock(&node(&parent).relay().members);
    thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                for _ in 0..2000 {
                    assert!(ctx.check().is_ok() && ctx.cause().is_none());
                    assert_eq!(shared_words(), before);
                }
            });
        }
    });
}

#[test]
fn a_parent_knows_a_child_from_its_first_child_until_its_cancel() {
    let (parent, _guard) = Context::background().with_cancel();
    let (child, guard) = parent.with_cancel();
    assert_eq!(children(&parent), 0);
    let _grandchildren = [child.with_cancel(), child.with_cancel()];
    assert_eq!(children(&parent), 1);
    guard.cancel();
    assert_eq!(children(&parent), 0);
}

#[test]
fn a_leaf_of_a_cancelled_parent_is_checked_with_no_lock() {
    let (parent, guard) = Context::background().with_cancel();
    let (ctx, _guard) = parent.with_cancel();
    guard.cancel();
    let _locks = [node(&parent), node(&ctx)].map(|node| sync::lock(&node.inner));
    assert_eq!(ctx.check(), Err(Error::Canceled));
}

#[test]
fn only_a_leafs_second_waiter_gives_it_a_relay() {
    let (parent, _guard) = Context::background().with_cancel();
    let (ctx, _guard) = parent.with_cancel();
    let mut cx = task::Context::from_waker(Waker::noop());
    for expected in [false, true] {
        assert!(pin!(ctx.done()).poll(&mut cx).is_pending());
        assert_eq!(node(&ctx).relay.get().is_some(), expected);
    }
}

#[test]
fn after_a_cancel_the_guards_and_the_waiters_leave_with_no_lock() {
    let (parent, parent_guard) = Context::background().with_cancel();
    let (ctx, guard) = parent.with_cancel();
    let mut done = Box::pin(ctx.done());
    let mut cx = task::Context::from_waker(Waker::noop());
    assert!(done.as_mut().poll(&mut cx).is_pending());
    parent_guard.cancel();

    // A drop that took a lock would never return.
    let _locks = [node(&parent), node(&ctx)].map(|node| sync::lock(&node.inner));
    let _lock = sync::lock(&node(&parent).relay().members);
    drop((done, guard, parent_guard));
    assert_eq!(node(&ctx).state.load(Acquire), LIVE);
}

#[test]
fn a_cancel_that_comes_too_late_settles_the_node() {
    let (ctx, guard) = Context::background().with_timeout(Duration::ZERO);
    assert_eq!(node(&ctx).state.load(Acquire), LIVE);
    guard.cancel();
    assert_eq!(node(&ctx).state.load(Acquire), EXPIRED);
}
