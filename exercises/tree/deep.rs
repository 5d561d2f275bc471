//! This version was ported from Go, with one mistake in its locking, and it has deadlocked twice
//! during a shutdown. Also, one job makes each step's node a child of the step before, and that
//! job crashes the whole process.
//!
//! Repair it, so that:
//! - two threads can cancel a node and its ancestor at the same time. All the nodes below them are
//!   done once both calls have returned;
//! - a chain of any depth can be cancelled on a thread with a small stack;
//! - such a chain can also be dropped on that thread without being cancelled, which frees all of
//!   it;
//! - the rules of `downwards`, `born_done` and `leaving` still hold.
//!
//! Keep this `Mutex`. The checks use it to try each order of two threads.
//!
//! tokio-util's `CancellationToken` is withheld, because it is the tree that you are building.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use grader::race::Mutex;
use textbook::Signal;

#[derive(Default)]
pub struct Node {
    parent: Weak<Node>,
    done: Signal,
    children: Mutex<HashMap<usize, Arc<Node>>>,
}

impl Node {
    pub fn root() -> Arc<Node> {
        Arc::default()
    }

    pub fn child(self: &Arc<Self>) -> Arc<Node> {
        let child = Arc::new(Node {
            parent: Arc::downgrade(self),
            done: Signal::default(),
            children: Mutex::default(),
        });
        let mut children = self.children.lock().unwrap();
        if self.is_done() {
            child.done.fire();
        } else {
            children.insert(child.key(), child.clone());
        }
        child
    }

    pub fn cancel(&self) {
        self.end(true);
    }

    /// Cancels this node and its descendants. `leave_parent` is true only for the first node.
    fn end(&self, leave_parent: bool) {
        let mut children = self.children.lock().unwrap();
        self.done.fire();
        for (_, child) in children.drain() {
            child.end(false);
        }
        // Runs the block if `leave_parent` is true and the pattern matches.
        if leave_parent && let Some(parent) = self.parent.upgrade() {
            parent.children.lock().unwrap().remove(&self.key());
        }
    }

    fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn is_done(&self) -> bool {
        self.done.is_fired()
    }

    pub async fn done(&self) {
        self.done.wait().await;
    }
}
