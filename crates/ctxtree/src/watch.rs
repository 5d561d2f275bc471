//! Waiting for a context from inside a `poll` method.

use std::pin::Pin;
use std::task::{self, Poll, ready};

use crate::context::Context;
use crate::error::Error;
use crate::tree::Node;
use crate::up::Up;
use crate::waiter::Waiter;

/// Unlike `done()`, it is `Unpin`, and small until it has to wait. It reads no clock, so it
/// may see a deadline only when the timer fires.
pub(crate) struct Watch {
    ctx: Context,
    waiter: Option<Pin<Box<Waiter>>>,
    listens_to_parent: bool,
}

impl Watch {
    #[inline]
    pub(crate) fn new(ctx: Context) -> Watch {
        Watch {
            ctx,
            waiter: None,
            listens_to_parent: false,
        }
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        &self.ctx
    }

    /// For the only one who can cancel the context, and so need not hear of that. Listening to a
    /// leaf would link it to its parent, and listening to the parent takes half the locks.
    #[cfg(feature = "tower")]
    #[inline]
    pub(crate) fn ignore_own_cancel(&mut self) {
        if self.waiter.is_none() {
            self.listens_to_parent = !self.ctx.node.is_linked();
        }
    }

    /// May be called again after it has been ready.
    #[inline]
    pub(crate) fn poll(&mut self, cx: &mut task::Context<'_>) -> Poll<Error> {
        let Some(node) = self.ctx.node.get() else {
            return Poll::Pending;
        };
        if !node.has_ended() {
            let heard = heard(&self.ctx, self.listens_to_parent);
            let waiter = (self.waiter).get_or_insert_with(|| Box::pin(Waiter::default()));
            ready!(waiter.as_mut().poll(heard, node.deadline(), cx));
        }
        let error = node.error();
        self.release();
        Poll::Ready(error)
    }

    /// Gives back the waker and the timer.
    #[inline]
    pub(crate) fn release(&mut self) {
        if let Some(mut waiter) = self.waiter.take() {
            (waiter.as_mut()).release(heard(&self.ctx, self.listens_to_parent));
        }
    }
}

#[inline]
fn heard(ctx: &Context, listens_to_parent: bool) -> &Up<Node> {
    match listens_to_parent {
        true => ctx.node.first_parent(),
        false => &ctx.node,
    }
}

impl Drop for Watch {
    #[inline]
    fn drop(&mut self) {
        self.release();
    }
}
