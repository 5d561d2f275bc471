//! These nodes record why they were cancelled, but the logs do not help. Most failed requests say
//! "request finished", some say "the parent is done", and a few give no cause at all.
//!
//! Repair it, so that:
//! - a node keeps the first cause that reaches it, from its own `cancel` or from an ancestor's;
//! - a child of a done node is done from the start, with that node's cause;
//! - when two threads cancel a node at once, it and its descendants all get the same cause;
//! - once `is_done` is true, `cause` returns `Some`. Until a cancel reaches the node, it is `None`.
//!
//! Keep this `Mutex`. The checks use it to try each order of two threads. To keep the file short, a
//! cancelled child does not remove itself from its parent here.
//!
//! tokio-util's `CancellationToken` is withheld, because it is the tree that you are building.

use std::mem;
use std::sync::Arc;

use grader::race::Mutex;
use textbook::Signal;

#[derive(Default)]
pub struct Node {
    done: Signal,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    cause: Option<Arc<str>>,
    children: Vec<Arc<Node>>,
}

impl Node {
    pub fn root() -> Arc<Node> {
        Arc::default()
    }

    pub fn child(self: &Arc<Self>) -> Arc<Node> {
        let child = Node::root();
        let mut state = self.state.lock().unwrap();
        // `child.cancel` never locks its parent in this file, so it is safe under this lock.
        match &state.cause {
            Some(_) => child.cancel("the parent is done".into()),
            None => state.children.push(child.clone()),
        }
        child
    }

    pub fn cancel(&self, cause: Arc<str>) {
        self.done.fire();
        let mut state = self.state.lock().unwrap();
        state.cause = Some(cause.clone());
        let children = mem::take(&mut state.children);
        drop(state);
        for child in children {
            child.cancel(cause.clone());
        }
    }

    pub fn cause(&self) -> Option<Arc<str>> {
        self.state.lock().unwrap().cause.clone()
    }

    pub fn is_done(&self) -> bool {
        self.done.is_fired()
    }
}
