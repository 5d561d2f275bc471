//! This version was ported from Go. It has twice frozen during a shutdown, and a job that derives
//! each step's node from the step before crashes the whole process.
//!
//! Repair it, so that:
//! - a node and its ancestor can be cancelled at the same time from two threads, and all below
//!   them are done once both calls have returned;
//! - a chain of any depth can be cancelled on a thread with a small stack;
//! - such a chain can also be dropped there without being cancelled, which frees all of it;
//! - all that the earlier versions did still holds. Keep this `Mutex`, for the races.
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

    fn end(&self, leave_parent: bool) {
        let mut children = self.children.lock().unwrap();
        self.done.fire();
        for (_, child) in children.drain() {
            child.end(false);
        }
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
