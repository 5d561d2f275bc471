//! Waiting for a context from inside a `poll` method.

use std::pin::Pin;
use std::task::{self, Poll, ready};

use crate::context::Context;
use crate::error::Error;

/// Unlike `done()`, it is `Unpin`, and small until it has to wait.
pub(crate) struct Watch {
    ctx: Context,
    done: Option<Pin<Box<dyn Future<Output = Error> + Send + Sync>>>,
}

impl Watch {
    pub(crate) fn new(ctx: Context) -> Watch {
        Watch { ctx, done: None }
    }

    pub(crate) fn context(&self) -> &Context {
        &self.ctx
    }

    /// May be called again after it has been ready.
    pub(crate) fn poll(&mut self, cx: &mut task::Context<'_>) -> Poll<Error> {
        let start = || Box::pin(self.ctx.done_owned()) as _;
        let error = ready!(self.done.get_or_insert_with(start).as_mut().poll(cx));
        self.release();
        Poll::Ready(error)
    }

    /// Gives back the waker and the timer.
    pub(crate) fn release(&mut self) {
        self.done = None;
    }
}
