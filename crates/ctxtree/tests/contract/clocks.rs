//! A paused runtime and a plain thread read different times. What one has seen holds for both.

use std::pin::pin;
use std::thread;
use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::advance;

use crate::probes::{Counter, HOUR};

const EXPIRED: Result<(), Error> = Err(Error::DeadlineExceeded);

/// `top` and its descendants, some by way of a merge, with the guards that keep them live.
fn family(top: &Context) -> (Vec<Context>, Vec<ctxtree::CancelGuard>) {
    // ctxvet: allow(fresh-root) a merge needs a parent that stays live
    let (other, other_guard) = Context::background().with_cancel();
    let (mut contexts, mut guards) = (vec![top.clone()], vec![other_guard]);
    for place in 0..30 {
        let parent = &contexts[place / 2];
        let (child, guard) = match place % 3 {
            0 => other.merge(parent).with_cancel(),
            _ => parent.with_cancel(),
        };
        contexts.push(child);
        guards.push(guard);
    }
    (contexts, guards)
}

#[tokio::test(start_paused = true)]
async fn an_expiry_that_a_wait_saw_by_real_time_holds_for_the_whole_family() {
    for waiter in [0, 1, 30] {
        let (top, _guard) = Context::background().with_timeout(Duration::from_millis(1));
        let (family, _guards) = family(&top);
        assert_eq!(Err(family[waiter].wait()), EXPIRED);
        assert!(family.iter().rev().all(|ctx| ctx.check() == EXPIRED));
    }
}

#[tokio::test(start_paused = true)]
async fn an_expiry_seen_on_paused_time_holds_for_the_whole_family_on_real_time() {
    let (top, _guard) = Context::background().with_timeout(HOUR);
    let (family, _guards) = family(&top);
    advance(HOUR).await;
    assert_eq!(top.check(), EXPIRED);
    let thread = thread::spawn(move || family.iter().rev().all(|ctx| ctx.check() == EXPIRED));
    assert!(thread.join().unwrap());
}

/// The waiter stands for a thread in `wait`: its timer is on a runtime that never runs.
#[tokio::test(start_paused = true)]
async fn a_cancel_after_an_expiry_wakes_whoever_still_waits() {
    let idle = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    for case in 0..16 {
        let [own_deadline, checked, has_child, by_parent] = [1, 2, 4, 8].map(|bit| case & bit != 0);
        let (parent, parent_guard) = Context::background().with_timeout(HOUR);
        let (ctx, guard) = parent.with_timeout(if own_deadline { HOUR / 2 } else { HOUR });
        let (wakes, mut done) = (Counter::default(), pin!(ctx.done()));
        let entered = idle.enter();
        assert!(wakes.poll(done.as_mut()).is_pending());
        drop(entered);

        advance(HOUR).await;
        assert_eq!(if checked { &ctx } else { &parent }.check(), EXPIRED);
        let _child = has_child.then(|| ctx.with_cancel());
        assert_eq!(wakes.get(), 0);
        if by_parent { &parent_guard } else { &guard }.cancel();
        assert_eq!((wakes.get(), ctx.check()), (1, EXPIRED), "case {case}");
    }
    idle.shutdown_background();
}
