//! A node, a deadline and a chain of values behind one handle.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::{Chain, Error, Node};

// ANCHOR: context
/// Tells work when to stop, and carries the values of its request. Cloning it is cheap.
#[derive(Clone)]
pub struct Context {
    /// `None` if nothing can end it.
    node: Option<Arc<Node>>,
    deadline: Option<Instant>,
    values: Chain,
}
// ANCHOR_END: context

impl Context {
    /// A root: never done, with no deadline and no values.
    pub fn background() -> Context {
        Context {
            node: None,
            deadline: None,
            values: Chain::default(),
        }
    }

    /// The same root, to mark a place that should be given a real context.
    pub fn todo() -> Context {
        Context::background()
    }

    /// A child that ends with this context or with the guard.
    pub fn with_cancel(&self) -> (Context, CancelGuard) {
        let node = self.node.as_ref().map_or_else(Node::root, Node::child);
        let child = Context {
            node: Some(node.clone()),
            deadline: self.deadline,
            values: self.values.clone(),
        };
        (child, CancelGuard(node))
    }

    // ANCHOR: deadline
    /// A child that also ends at `deadline`. It needs a tokio runtime for its timer.
    pub fn with_deadline(&self, deadline: Instant) -> (Context, CancelGuard) {
        let (mut child, guard) = self.with_cancel();
        let node = guard.0.clone();
        // First, because an ancestor's timer may be overdue too.
        let is_past = deadline <= Instant::now();
        if is_past {
            node.cancel(Error::DeadlineExceeded);
        }
        if self.deadline.is_some_and(|inherited| inherited <= deadline) {
            return (child, guard);
        }
        child.deadline = Some(deadline);
        if !is_past {
            tokio::spawn(async move {
                tokio::select! {
                    () = sleep_until(deadline) => node.cancel(Error::DeadlineExceeded),
                    _ = node.done() => {}
                }
            });
        }
        (child, guard)
    }

    /// A child that also ends after `timeout`, counted from now.
    pub fn with_timeout(&self, timeout: Duration) -> (Context, CancelGuard) {
        match Instant::now().checked_add(timeout) {
            Some(deadline) => self.with_deadline(deadline),
            None => self.with_cancel(),
        }
    }
    // ANCHOR_END: deadline

    /// A child that also carries `value`. Its type is its key.
    pub fn with_value<T: Send + Sync + 'static>(&self, value: T) -> Context {
        Context {
            node: self.node.clone(),
            deadline: self.deadline,
            values: self.values.with(value),
        }
    }

    /// The same values, with no deadline and nothing that can cancel it.
    pub fn without_cancel(&self) -> Context {
        Context {
            values: self.values.clone(),
            ..Context::background()
        }
    }

    /// An error if it is done. As in Go, a deadline counts once its timer has fired.
    pub fn check(&self) -> Result<(), Error> {
        let error = self.node.as_ref().and_then(|node| node.error());
        error.map_or(Ok(()), Err)
    }

    /// Whether [`check`](Self::check) would fail.
    pub fn is_done(&self) -> bool {
        self.check().is_err()
    }

    /// Why it is done, if it is.
    pub fn cause(&self) -> Option<Arc<str>> {
        self.node.as_ref()?.cause()
    }

    /// The earliest deadline of this context and its ancestors.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// The nearest value of type `T`.
    pub fn value<T: 'static>(&self) -> Option<&T> {
        self.values.get()
    }

    /// Waits until it is done.
    pub async fn done(&self) -> Error {
        match &self.node {
            Some(node) => node.done().await,
            None => pending().await,
        }
    }

    // ANCHOR: run
    /// Awaits `work`, or drops it when the context is done.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        tokio::select! {
            biased;
            error = self.done() => Err(error),
            output = work => Ok(output),
        }
    }
    // ANCHOR_END: run
}

/// Cancels its context when told to, or when dropped.
#[must_use = "dropping the guard cancels the context at once"]
pub struct CancelGuard(Arc<Node>);

impl CancelGuard {
    /// Cancels the context and its descendants.
    pub fn cancel(&self) {
        self.0.cancel(Error::Canceled);
    }

    /// Like [`cancel`](Self::cancel), and says why.
    pub fn cancel_with(&self, cause: &str) {
        self.0.cancel_with(Error::Canceled, cause);
    }
}

impl Drop for CancelGuard {
    fn drop(&mut self) {
        self.cancel();
    }
}
