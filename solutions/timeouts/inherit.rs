//! A child's deadline is the earlier of its own and its parent's.

use std::sync::Arc;
use std::time::Duration;

use textbook::{Error, Node};
use tokio::time::{Instant, sleep_until};

pub struct Context {
    /// `node.cancel(error)` ends it and all its descendants.
    pub node: Arc<Node>,
    pub deadline: Option<Instant>,
}

impl Context {
    pub fn root() -> Context {
        Context {
            node: Node::root(),
            deadline: None,
        }
    }

    pub fn child(&self) -> Context {
        Context {
            node: self.node.child(),
            deadline: self.deadline,
        }
    }

    pub fn with_deadline(&self, deadline: Instant) -> Context {
        let mut child = self.child();
        // A task would not run until the caller yields, and by then the work has begun. That goes
        // for an ancestor's timer too, so this comes first.
        let is_past = deadline <= Instant::now();
        if is_past {
            child.node.cancel(Error::DeadlineExceeded);
        }
        // An ancestor's timer will come down the tree in time, so a plain child will do.
        if self.deadline.is_some_and(|inherited| inherited <= deadline) {
            return child;
        }
        child.deadline = Some(deadline);
        if is_past {
            return child;
        }
        let node = child.node.clone();
        tokio::spawn(async move {
            sleep_until(deadline).await;
            node.cancel(Error::DeadlineExceeded);
        });
        child
    }

    pub fn with_timeout(&self, timeout: Duration) -> Context {
        // `+` would panic on `Duration::MAX`, which is how people write "no limit".
        match Instant::now().checked_add(timeout) {
            Some(deadline) => self.with_deadline(deadline),
            None => self.child(),
        }
    }
}
