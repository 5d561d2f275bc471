//! Calling a function when a context ends.

use std::fmt;
use std::thread;

use tokio::runtime::Handle;

use crate::context::Context;
use crate::guard::CancelGuard;
use crate::listener::Listener;
use crate::registry::Key;
use crate::sync;
use crate::tree::Node;
use crate::up::Up;

/// Keeps a callback of [`Context::after_done`] registered. Dropping it stops the
/// callback.
///
/// # Examples
///
/// ```
/// use ctxtree::Context;
///
/// let (ctx, guard) = Context::background().with_cancel();
/// let handle = ctx.after_done(|| unreachable!("it was stopped"));
/// drop(handle);
/// guard.cancel();
/// ```
#[must_use = "dropping the handle stops the callback"]
pub struct AfterDone {
    /// Whoever takes the listener out of the node decides its fate: a cancel,
    /// the deadline's watcher, or `stop`. `None` if it ran at once.
    key: Option<Key>,
    node: Up<Node>,
    watcher: Option<CancelGuard>,
    /// The whole context, since a value may be what feeds it a token's cancel.
    _context: Context,
}

impl AfterDone {
    pub(crate) fn new(context: &Context, callback: Box<dyn FnOnce() + Send>) -> AfterDone {
        let node = context.node_or_endless();
        let listener = Listener::Callback(callback);
        let registered = match node.check(sync::now) {
            Ok(()) => node.relay().listen(listener),
            Err(_) => Err(listener),
        };
        let key = registered.map_err(Listener::fire).ok();
        let mut handle = AfterDone {
            key,
            node,
            watcher: None,
            _context: context.clone(),
        };
        if let (Some(key), Some(_)) = (key, context.deadline()) {
            handle.watcher = Some(watch_deadline(context, handle.node.clone(), key));
        }
        handle
    }

    /// Stops the callback, and returns true if this call is what kept it from
    /// running.
    ///
    /// False means that it was stopped before, or that it has been set off. It
    /// may then still be running on another thread, or about to.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::Context;
    ///
    /// let (ctx, guard) = Context::background().with_cancel();
    /// let early = ctx.after_done(|| println!("never printed"));
    /// let late = ctx.after_done(|| println!("printed"));
    ///
    /// assert!(early.stop());
    /// guard.cancel();
    /// assert!(!late.stop());
    /// ```
    pub fn stop(&self) -> bool {
        let callback = self.key.and_then(|key| self.node.relay().unlisten(key));
        // Only now, or the watcher would wake and find the callback still there.
        if let Some(watcher) = &self.watcher {
            watcher.cancel();
        }
        callback.is_some()
    }
}

/// The tree has no timers, so somebody must wait for the deadline. The watcher
/// ends with the context, or when the returned guard is cancelled.
fn watch_deadline(context: &Context, node: Up<Node>, key: Key) -> CancelGuard {
    let (watched, guard) = context.with_cancel();
    let fire = move || node.relay().unlisten(key).map(Listener::fire);
    match Handle::try_current() {
        Ok(runtime) => drop(runtime.spawn(async move {
            watched.done().await;
            fire()
        })),
        Err(_) => drop(thread::spawn(move || {
            watched.wait();
            fire()
        })),
    }
    guard
}

impl Drop for AfterDone {
    fn drop(&mut self) {
        self.stop();
    }
}

impl fmt::Debug for AfterDone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AfterDone").finish_non_exhaustive()
    }
}
