//! Ending every request at once.

use std::fmt;
use std::time::Duration;

use super::end::RequestEnd;
use crate::tree::Node;
use crate::up::Up;

/// Ends the requests of a [`ContextLayer`](super::ContextLayer), with the cause
/// [`RequestEnd::Shutdown`]. Dropping it does nothing.
///
/// A server's graceful shutdown stops new requests and waits for the old ones,
/// however long they take. This puts a bound on that wait.
///
/// # Examples
///
/// ```
/// use ctxtree::server::ContextLayer;
/// use std::time::Duration;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// # let stop_signal = async {};
/// let layer = ContextLayer::new(Duration::from_secs(30));
/// let shutdown = layer.shutdown();
///
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
/// axum::serve(listener, axum::Router::new().layer(layer))
///     .with_graceful_shutdown(async move {
///         stop_signal.await;
///         shutdown.cancel_after(Duration::from_secs(10));
///     })
///     .await
/// # }
/// ```
#[derive(Clone)]
pub struct Shutdown {
    /// Not a guard: requests may outlive the layer and every handle.
    root: Up<Node>,
}

impl Shutdown {
    pub(super) fn new(root: Up<Node>) -> Shutdown {
        Shutdown { root }
    }

    /// Starts the grace period and returns. One task waits it out, and then calls
    /// [`cancel`](Self::cancel).
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime with timers enabled.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let layer = ctxtree::server::ContextLayer::new(Duration::from_secs(30));
    /// layer.shutdown().cancel_after(Duration::from_secs(10));
    /// # }
    /// ```
    pub fn cancel_after(&self, grace: Duration) {
        let (shutdown, grace) = (self.clone(), tokio::time::sleep(grace));
        tokio::spawn(async move {
            grace.await;
            shutdown.cancel();
        });
    }

    /// Cancels the context of every request now. Later requests are born done.
    ///
    /// # Examples
    ///
    /// ```
    /// let layer = ctxtree::server::ContextLayer::new(std::time::Duration::from_secs(30));
    /// layer.shutdown().cancel();
    /// ```
    pub fn cancel(&self) {
        self.root.cancel(Some(RequestEnd::Shutdown.into()));
    }
}

impl fmt::Debug for Shutdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shutdown").finish_non_exhaustive()
    }
}
