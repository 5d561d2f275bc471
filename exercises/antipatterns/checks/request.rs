//! The contexts that a server would hand to the learner's code.

#![allow(dead_code, reason = "each exercise uses a part")]

use std::time::Duration;

use ctxtree::Context;
use tokio::time::sleep;

/// An answer cannot name this type, so it can pass it on only by deriving from its context.
struct TraceId(u32);

pub fn traced(id: u32) -> Context {
    Context::background().with_value(TraceId(id))
}

pub fn trace_id(ctx: &Context) -> Option<u32> {
    ctx.value::<TraceId>().map(|id| id.0)
}

/// A child that is cancelled after `stay`, without a deadline that would give that away.
pub fn cancelled_after(ctx: &Context, stay: Duration) -> Context {
    let (ctx, guard) = ctx.with_cancel();
    grader::task::spawn(async move {
        sleep(stay).await;
        grader::trace::cancel("the context was cancelled");
        guard.cancel();
    });
    ctx
}
