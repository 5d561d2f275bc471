//! Waiting for a context on a plain thread.

use std::sync::{Arc, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::listener::Listener;
use crate::sync::{self, Condvar, Mutex};
use crate::tree::Node;
use crate::up::Up;

pub(crate) fn wait(node: &Up<Node>) -> Error {
    if let Err(error) = node.check(sync::now) {
        return error;
    }
    let bell = Arc::new(Bell::default());
    let Ok(key) = node.listen(Listener::Waker(Waker::from(bell.clone()))) else {
        return node.error();
    };
    let error = loop {
        // Real time: a paused clock would never move while this thread blocks.
        let now = Instant::now();
        if let Err(error) = node.check(|| now.into()) {
            break error;
        }
        let deadline = node.deadline();
        bell.wait(deadline.map_or(Duration::MAX, |at| at.into_std() - now));
    };
    node.unlisten(key);
    error
}

#[derive(Default)]
struct Bell {
    rung: Mutex<bool>,
    ringing: Condvar,
}

impl Bell {
    /// May return early.
    fn wait(&self, limit: Duration) {
        let rung = sync::lock(&self.rung);
        if !*rung {
            let woken = self.ringing.wait_timeout(rung, limit);
            drop(woken.unwrap_or_else(PoisonError::into_inner));
        }
    }
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        *sync::lock(&self.rung) = true;
        self.ringing.notify_one();
    }
}

#[cfg(all(test, not(ctxtree_loom)))]
mod tests {
    use super::*;

    /// A slow machine only makes the turns fewer.
    #[test]
    fn a_silent_bell_blocks_and_does_not_spin() {
        let (bell, start, limit) = (Bell::default(), Instant::now(), Duration::from_millis(20));
        let turns = (0..).take_while(|_| {
            bell.wait(limit);
            start.elapsed() < limit
        });
        assert!(turns.count() < 10);
    }
}
