//! The bridge to tokio-util.

use std::pin::pin;

use ctxtree::{Context, Error};
use tokio_util::sync::CancellationToken;

use crate::probes::{Counter, SECOND, alive_tasks, cause_of};

#[tokio::test]
async fn a_token_ends_the_context_inside_its_cancel_and_with_no_task() {
    let root = CancellationToken::new();
    let (ctx, _guard) = Context::from(root.child_token().child_token()).with_cancel();
    let (wakes, mut done) = (Counter::default(), pin!(ctx.done()));
    assert!(wakes.poll(done.as_mut()).is_pending());
    assert_eq!(alive_tasks(), 0);

    root.cancel();
    assert_eq!((ctx.check(), wakes.get()), (Err(Error::Canceled), 1));
    assert!(cause_of(&ctx).contains(file!()));
}

#[test]
fn a_cancelled_token_gives_a_done_context() {
    let token = CancellationToken::new();
    token.cancel();
    assert!(Context::from(token).is_done());
}

#[test]
fn the_parent_still_counts_and_the_token_is_left_alone() {
    let token = CancellationToken::new();
    // ctxvet: allow(primitive-value) any value will do here
    let (parent, guard) = Context::background().with_value(7).with_cancel();
    let ctx = parent.with_token(&token);
    guard.cancel_with("parent");
    assert_eq!((cause_of(&ctx), ctx.value()), ("parent".into(), Some(&7)));
    assert!(!token.is_cancelled());
}

#[test]
fn every_token_counts_through_shadowing_and_merges() {
    for index in 0..3 {
        let tokens = [(); 3].map(|()| CancellationToken::new());
        let first = Context::background()
            .with_token(&tokens[0])
            .with_token(&tokens[1]);
        let ctx = first.merge(&tokens[2].clone().into());
        drop(first);
        tokens[index].cancel();
        assert!(ctx.is_done());
    }
}

#[test]
fn a_callback_may_use_the_tokens_and_outlive_its_context_handle() {
    let root = CancellationToken::new();
    let (child, calls) = (root.child_token(), Counter::default());
    let (tokens, call) = ([root.clone(), child.clone()], calls.callback());
    let _handle = Context::from(child).after_done(move || {
        assert!(
            tokens
                .iter()
                .all(|token| token.child_token().is_cancelled())
        );
        call();
    });
    root.cancel();
    assert_eq!(calls.get(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_context_cancels_its_token_at_the_deadline_but_not_the_reverse() {
    let (ctx, _guard) = Context::background().with_timeout(SECOND);
    let [(token, _handle), (other, _other_handle)] = [ctx.to_token(), ctx.to_token()];
    other.cancel();
    assert!(!ctx.is_done() && !token.is_cancelled());
    token.cancelled().await;
    assert_eq!(ctx.check(), Err(Error::DeadlineExceeded));
}

#[tokio::test(start_paused = true)]
async fn a_worker_stops_although_its_caller_returns_first_at_the_deadline() {
    for _ in 0..100 {
        let (ctx, _guard) = Context::background().with_timeout(SECOND);
        let (token, _handle) = ctx.to_token();
        let worker = tokio::spawn(token.cancelled_owned());
        assert_eq!(ctx.run(worker).await.unwrap_err(), Error::DeadlineExceeded);
    }
    tokio::time::sleep(SECOND).await;
    assert_eq!(alive_tasks(), 0);
}
