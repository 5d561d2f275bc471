//! The user code that a cancel sets off.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Waker;

use crate::registry::Entries;

pub(crate) enum Listener {
    Waker(Waker),
    Callback(Box<dyn FnOnce() + Send>),
}

impl Listener {
    /// A panic stops here, after the panic hook has reported it. The canceller
    /// is not at fault, and may be a destructor in a thread that is unwinding.
    pub(crate) fn fire(self) {
        let _ = catch_unwind(AssertUnwindSafe(|| match self {
            Listener::Waker(waker) => waker.wake(),
            Listener::Callback(callback) => callback(),
        }));
    }
}

/// Wakers go first, so that a slow callback holds up no task.
pub(crate) fn fire(listeners: Vec<Entries<Listener>>) {
    let mut callbacks = Vec::new();
    for listener in listeners.into_iter().flat_map(Entries::in_order) {
        match listener {
            Listener::Waker(_) => listener.fire(),
            Listener::Callback(_) => callbacks.push(listener),
        }
    }
    callbacks.into_iter().for_each(Listener::fire);
}
