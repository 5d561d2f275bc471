//! Rule 12. Recursion overflows the stack here, and a walk that is quadratic, or that
//! takes every path through the merges, does not finish.

use std::time::Duration;

use ctxtree::{CancelGuard, Context, Error};

const DEPTH: usize = 100_000;

struct Oldest;
struct Missing;

fn on_a_small_stack(test: impl AsyncFnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(256 * 1024);
    let run = || {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap()
            .block_on(test());
    };
    thread.spawn(run).unwrap().join().unwrap();
}

fn chain(root: &Context) -> Vec<(Context, CancelGuard)> {
    let mut chain = vec![root.with_cancel()];
    for level in 1..DEPTH {
        let next = chain[level - 1].0.with_cancel();
        assert!(!next.0.is_done());
        chain.push(next);
    }
    chain
}

/// Searches, prints, awaits, cancels and drops what `grow` builds on a root.
fn whole_life(levels: usize, grow: fn(&Context, &mut Vec<CancelGuard>) -> Context) {
    on_a_small_stack(async move || {
        let (mut ctx, root_guard) = Context::background().with_value(Oldest).with_cancel();
        let mut guards = Vec::new();
        for _ in 0..levels {
            ctx = grow(&ctx, &mut guards);
        }
        assert!(ctx.value::<Oldest>().is_some() && ctx.value::<Missing>().is_none());
        assert!(format!("{ctx:?}").contains("Oldest"));

        let (error, ()) =
            tokio::join!(biased; ctx.done(), async { root_guard.cancel_with("root") });
        assert_eq!(
            (error, ctx.cause().unwrap().to_string()),
            (Error::Canceled, "root".into())
        );
        // The last context then owns the whole chain.
        drop((root_guard, guards));
        drop(ctx);
    });
}

#[test]
fn a_loop_that_derives_from_its_own_context() {
    whole_life(DEPTH, |ctx, guards| {
        let (child, guard) = ctx.with_value(0_u8).with_timeout(Duration::from_hours(1));
        guards.push(guard);
        child
    });
}

#[test]
fn a_tower_of_diamonds() {
    whole_life(DEPTH / 2, |ctx, guards| {
        let (left, left_guard) = ctx.with_value(0_u8).with_cancel();
        let (right, right_guard) = ctx.with_value(0_u16).with_cancel();
        guards.extend([left_guard, right_guard]);
        left.merge(&right)
    });
}

#[test]
fn a_tower_of_diamonds_whose_every_context_is_still_held() {
    let mut held = vec![Context::background()];
    for _ in 0..100 {
        let top = held.last().unwrap();
        let (left, right) = (top.with_value(0_u8), top.with_value(0_u16));
        let merged = left.merge(&right);
        held.extend([left, right, merged]);
    }
    assert!(held.last().unwrap().value::<Missing>().is_none());
}

#[test]
fn a_chain_through_the_second_parent_of_each_merge() {
    whole_life(DEPTH, |ctx, guards| {
        // ctxvet: allow(primitive-value) any value will do here
        let (side, guard) = Context::background().with_value(0_u8).with_cancel();
        guards.push(guard);
        side.merge(ctx)
    });
}

#[test]
fn a_context_merged_with_itself() {
    whole_life(DEPTH, |ctx, _| ctx.merge(ctx));
}

#[test]
fn a_chain_cancelled_from_the_bottom_up() {
    on_a_small_stack(async || {
        let chain = chain(&Context::background());
        for (ctx, guard) in chain.iter().rev() {
            assert!(!ctx.is_done());
            guard.cancel();
            assert!(ctx.is_done());
        }
    });
}

#[test]
fn a_deadline_at_the_top_seen_first_from_the_bottom() {
    on_a_small_stack(async || {
        let (root, _guard) = Context::background().with_timeout(Duration::from_secs(1));
        let chain = chain(&root);
        assert_eq!(chain[DEPTH - 1].0.done().await, Error::DeadlineExceeded);
        assert!(chain.iter().all(|(ctx, _)| ctx.is_done()));
    });
}

#[test]
fn many_leaves_that_expire_under_a_live_chain() {
    on_a_small_stack(async || {
        let (root, _guard) = Context::background().with_timeout(Duration::from_hours(1));
        let chain = chain(&root);
        for _ in 0..DEPTH {
            assert!(chain[DEPTH - 1].0.with_timeout(Duration::ZERO).0.is_done());
        }
    });
}

#[test]
fn a_chain_of_ever_earlier_deadlines_seen_from_either_end() {
    for from_the_bottom in [true, false] {
        on_a_small_stack(async move || {
            let mut chain = vec![Context::background().with_cancel()];
            for level in 1..DEPTH {
                let timeout = Duration::from_millis((DEPTH - level) as u64);
                chain.push(chain[level - 1].0.with_timeout(timeout));
            }
            tokio::time::advance(Duration::from_hours(1)).await;
            let mut timed = Vec::from_iter(&chain[1..]);
            if from_the_bottom {
                timed.reverse();
            }
            assert!(timed.iter().all(|(ctx, _)| ctx.is_done()));
        });
    }
}

#[test]
fn a_chain_of_token_bridges() {
    on_a_small_stack(async || {
        let (mut ctx, guard) = Context::background().with_cancel();
        let mut handles = Vec::new();
        for _ in 0..DEPTH / 10 {
            let (token, handle) = ctx.to_token();
            handles.push(handle);
            ctx = Context::from(token);
        }
        guard.cancel();
        assert!(ctx.is_done());
    });
}
