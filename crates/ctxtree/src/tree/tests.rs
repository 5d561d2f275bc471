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
    let inner = sync::lock(&node(ctx).inner);
    let mut count = 0;
    if let Some(links) = &inner.links {
        links.children.entries().clone().for_each(|_| count += 1);
    }
    count
}

#[test]
fn many_threads_check_a_live_context_with_no_lock_and_no_write() {
    let (parent, _guard) = Context::background().with_cancel();
    let (ctx, _guard) = parent.with_timeout(Duration::from_hours(1));
    let nodes = [node(&parent), node(&ctx)];
    let shared_words = || {
        nodes.map(|node| {
            let is_linked = node.is_linked.load(Acquire);
            (node.state.load(Acquire), is_linked, node.owners())
        })
    };
    let before = shared_words();

    // A check that took a lock would never return.
    let _locks = nodes.map(|node| sync::lock(&node.inner));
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
fn a_parent_knows_a_merge_until_its_last_owner_is_gone() {
    let [(left, _left_guard), (right, _right_guard)] =
        [(); 2].map(|()| Context::background().with_cancel());
    let merged = left.merge(&right);
    let below = merged.with_cancel();
    drop(merged);
    assert_eq!([children(&left), children(&right)], [1, 1]);
    drop(below);
    assert_eq!([children(&left), children(&right)], [0, 0]);
}

#[test]
fn a_request_that_ends_from_the_inside_out_needs_no_sweep() {
    let (server, _guard) = Context::background().with_cancel();
    let mut cx = task::Context::from_waker(Waker::noop());

    // A cancel that swept would never return.
    let _lock = sync::lock(&sync::SWEEP);
    let (request, _request_guard) = server.with_cancel();
    let (call, guard) = request.with_cancel();
    assert!(pin!(call.done()).poll(&mut cx).is_pending());
    guard.cancel();
    assert!(call.is_done() && !request.is_done());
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
    drop((done, guard, parent_guard));
    assert!(ctx.is_done());
}

#[test]
fn a_cancel_that_comes_too_late_settles_the_node() {
    let (ctx, guard) = Context::background().with_timeout(Duration::ZERO);
    assert!(node(&ctx).is(State::Live));
    guard.cancel();
    assert!(node(&ctx).is(State::Expired));
}
