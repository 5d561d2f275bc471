//! Draining a server, and then ending every request at once.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::count::Count;
use super::end::RequestEnd;
use crate::context::Context;
use crate::guard::CancelGuard;
use crate::tree::Node;
use crate::up::Up;

/// How long a task that was told to stop has to drop its [`CleanUp`](super::CleanUp).
const STRAGGLERS: Duration = Duration::from_millis(50);

/// Ends the requests of a [`ContextLayer`](super::ContextLayer), with the cause
/// [`RequestEnd::Shutdown`]. Dropping it does nothing.
///
/// With the feature `serve`, its method `serve` runs a server and shuts it down within a
/// bound. The other methods are for a server that you run yourself. Such a server still
/// waits for a client that stops reading, or sends half of a request's head, so limit
/// your wait for it.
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
/// let app = axum::Router::new().layer(layer.clone());
///
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
/// layer.shutdown().serve(listener, app, stop_signal, Duration::from_secs(10)).await;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Shutdown {
    /// Not a guard: requests may outlive the layer and every handle.
    root: Up<Node>,
    pub(super) shared: Arc<Shared>,
    pub(super) wind_down: Duration,
}

/// What a request can reach of its server, as a value in its context.
pub(super) struct Shared {
    /// Ends when the drain begins.
    pub(super) accepting: Context,
    pub(super) drain: CancelGuard,
    pub(super) armed_clean_ups: Count,
    pub(super) running_clean_ups: Count,
}

impl Shared {
    pub(super) fn of(ctx: &Context) -> Option<&Shared> {
        ctx.value::<Arc<Shared>>().map(Arc::as_ref)
    }
}

/// Waits until the server that took the request begins to shut down. The request is
/// still live then, and has the grace period in which to finish.
///
/// Use it to end a response that has no end of its own, so that the client reconnects
/// elsewhere. With nested layers it is the outermost that counts, and with none this
/// waits for ever.
///
/// # Cancel safety
///
/// Cancel safe.
///
/// # Examples
///
/// ```
/// use axum::body::Body;
/// use ctxtree::{Context, server};
/// use futures_util::StreamExt;
///
/// # fn subscribe() -> futures_util::stream::Pending<std::io::Result<String>> { futures_util::stream::pending() }
/// async fn events(ctx: Context) -> Body {
///     Body::from_stream(subscribe().take_until(server::draining(&ctx)))
/// }
/// ```
pub fn draining(ctx: &Context) -> impl Future<Output = ()> + Send + use<> {
    let never = Context::background();
    let accepting = Shared::of(ctx).map_or(&never, |shared| &shared.accepting);
    let draining = accepting.done_owned();
    async move { _ = draining.await }
}

impl Shutdown {
    pub(super) fn new(root: Up<Node>, wind_down: Duration) -> Shutdown {
        let (accepting, drain) = Context::background().with_cancel();
        let shared = Arc::new(Shared {
            accepting,
            drain,
            armed_clean_ups: Count::default(),
            running_clean_ups: Count::default(),
        });
        Shutdown {
            root,
            shared,
            wind_down,
        }
    }

    /// A context in which [`Shared::of`] finds this server.
    pub(super) fn findable(&self) -> Context {
        Context::background().with_value(self.shared.clone())
    }

    /// Starts the grace period, which wakes [`draining`], and returns. One task waits it
    /// out, and then calls [`cancel`](Self::cancel).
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
        self.shared.drain.cancel();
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
        RequestEnd::Shutdown.cancel(&self.root);
        self.shared.drain.cancel();
    }

    /// Waits for each [`CleanUp`](super::CleanUp) that has started, which its own limit
    /// bounds. Call it once the server has stopped.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: the clean-ups run in tasks of their own.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let layer = ctxtree::server::ContextLayer::new(std::time::Duration::from_secs(30));
    /// layer.shutdown().cleaned_up().await;
    /// # }
    /// ```
    pub async fn cleaned_up(&self) {
        _ = timeout(STRAGGLERS, self.shared.armed_clean_ups.zero()).await;
        self.shared.running_clean_ups.zero().await;
    }
}

impl fmt::Debug for Shutdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shutdown").finish_non_exhaustive()
    }
}
