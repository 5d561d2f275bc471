//! Sixteen threads work for one request, and each calls `check` on its node in a tight loop. They
//! spend their time waiting for a lock, to read something that almost never changes.
//!
//! Make `check` take no lock and write nothing, whether the node is live or done. Keep what works,
//! however calls on two threads overlap:
//! - `cancel` ends the node and its descendants, and a child of a done node is done from the start;
//! - the first `cancel` sets the error and the cause together, and they never change again;
//! - once `check` has failed there is a `cause`, and once there is a `cause`, `check` fails.
//!
//! Keep this `Mutex`, which the tests count and use to order threads. They refuse any other
//! `Mutex` or `RwLock`, which they could not count. `CancellationToken` and `watch` are withheld,
//! because each has such a lock inside. Atomics and `OnceLock` are fine.

use std::mem;
use std::sync::Arc;

use grader::race::Mutex;
use textbook::Error;

#[derive(Default)]
pub struct Node {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    ending: Option<(Error, &'static str)>,
    children: Vec<Arc<Node>>,
}

impl Node {
    pub fn root() -> Arc<Node> {
        Arc::default()
    }

    pub fn child(&self) -> Arc<Node> {
        let child = Node::root();
        let mut state = self.state.lock().unwrap();
        match state.ending {
            Some(ending) => child.state.lock().unwrap().ending = Some(ending),
            None => state.children.push(child.clone()),
        }
        child
    }

    pub fn cancel(&self, error: Error, cause: &'static str) {
        let mut state = self.state.lock().unwrap();
        if state.ending.is_some() {
            return;
        }
        state.ending = Some((error, cause));
        for child in mem::take(&mut state.children) {
            child.cancel(error, cause);
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        match self.state.lock().unwrap().ending {
            Some((error, _)) => Err(error),
            None => Ok(()),
        }
    }

    pub fn cause(&self) -> Option<&'static str> {
        self.state.lock().unwrap().ending.map(|(_, cause)| cause)
    }
}
