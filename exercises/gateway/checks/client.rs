//! Requests that end at a chosen moment.

#![allow(dead_code, reason = "each user needs only a part")]

use std::time::Duration;

use ctxtree::{CancelGuard, Context, Error};
use grader::scenarios::Draw;
use grader::time::tasks_left;
use grader::{Outcome, ensure};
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

/// How and when a generated request ends.
#[derive(Clone, Copy)]
pub struct End {
    pub error: Error,
    /// `Duration::MAX` if it never does, and zero if it did before the call.
    pub at: Duration,
}

impl End {
    pub fn drawn(draw: &mut Draw, at: Duration) -> End {
        let error = draw.pick(&[Error::Canceled, Error::DeadlineExceeded]);
        End { error, at }
    }

    pub fn context(self) -> (Context, Option<CancelGuard>) {
        if self.at < Duration::MAX {
            return ending(self.error, self.at);
        }
        let (ctx, guard) = Context::background().with_cancel();
        (ctx, Some(guard))
    }

    pub fn told(self) -> String {
        match self.at {
            Duration::MAX => "The context stayed live.".to_owned(),
            Duration::ZERO => format!("The context had already ended with {:?}.", self.error),
            at => format!("The context ended with {:?} at {at:?}.", self.error),
        }
    }

    /// Under a context that stays live, only the check's `own` tasks may be left.
    pub async fn ensure_no_task_left(self, own: usize) -> Outcome {
        let left = tasks_left().await.saturating_sub(own);
        ensure!(
            left == 0 || self.at < Duration::MAX,
            expected = "it leaves no task behind",
            got = "tasks still alive: {left}",
            hint = "What ends a task that waits for the context, if the context never ends?",
        );
        Ok(())
    }
}
