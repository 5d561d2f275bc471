//! Requests that end at a chosen moment.

use std::time::Duration;

use ctxtree::{CancelGuard, Context, Error};
use tokio::time::sleep;

/// A context that ends with `error` after `wait`. A cancel gives no warning: there is no deadline.
pub fn ending(error: Error, wait: Duration) -> (Context, Option<CancelGuard>) {
    if error == Error::DeadlineExceeded {
        let (ctx, guard) = Context::background().with_timeout(wait);
        grader::trace::deadline_in(wait);
        return (ctx, Some(guard));
    }
    let (ctx, guard) = Context::background().with_cancel();
    if !wait.is_zero() {
        let stay = sleep(wait);
        grader::task::spawn(async move {
            stay.await;
            grader::trace::cancel("the context was cancelled");
            guard.cancel();
        });
    }
    (ctx, None)
}
