//! Serving until a signal, and stopping within a bound.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use http::Request;
use hyper::body::Incoming;
use hyper::rt::Executor;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;
use tower_service::Service;

use super::count::Count;
use super::shutdown::Shutdown;
use super::tasks::{FLUSH, Tasks};
use crate::context::Context;

/// How far a shutdown had to go. Needs the feature `serve`.
///
/// # Examples
///
/// ```
/// use ctxtree::server::Stopped;
///
/// fn report(stopped: Stopped) {
///     if stopped != Stopped::Drained {
///         eprintln!("the grace period was not enough");
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stopped {
    /// Every connection closed, and every [`CleanUp`](super::CleanUp) was started or
    /// dismissed, within the grace period.
    Drained,
    /// The remaining requests were cancelled, and ended within the wind-down.
    Canceled,
    /// The wind-down was not enough either, and the remaining connections were dropped.
    Dropped,
}

impl Shutdown {
    /// Serves `app`, which this handle's layer should wrap, until `stop` is ready. Needs
    /// the feature `serve`.
    ///
    /// From then on:
    ///
    /// 1. The listener is closed and [`draining`](super::draining) wakes. Running requests
    ///    have `grace` to finish.
    /// 2. Their contexts are cancelled, and they have the layer's wind-down to respond.
    /// 3. Any connection that is still open is dropped, with its handlers.
    /// 4. Each [`CleanUp`](super::CleanUp) finishes, or reaches its limit.
    ///
    /// It returns as soon as nothing is left. With the default wind-down that is within
    /// `grace`, plus the longest limit of a clean-up, plus a second, whatever clients do.
    /// Only a handler that blocks its thread can hold it up.
    ///
    /// [`cancel`](Self::cancel) and [`cancel_after`](Self::cancel_after) stop it as `stop`
    /// does, and so does the `stop` of another `serve` of the same layer.
    ///
    /// It speaks HTTP/1.1, and HTTP/2 as well with this crate's feature `tonic` or axum's
    /// `http2`. For tonic, pass `Routes::into_axum_router`. Handlers may extract
    /// `ConnectInfo` with the listener's type of address. A connection that has been
    /// upgraded, as to a WebSocket, is the handler's own and is not waited for.
    ///
    /// # Cancel safety
    ///
    /// Dropping this future drops every connection. Nobody then waits for the clean-ups.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use ctxtree::server::ContextLayer;
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let layer = ContextLayer::new(Duration::from_secs(30));
    /// let app = axum::Router::new().fallback("hello").layer(layer.clone());
    ///
    /// let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    /// let (stop, grace) = (tokio::signal::ctrl_c(), Duration::from_secs(10));
    /// layer.shutdown().serve(listener, app, stop, grace).await;
    /// # Ok(())
    /// # }
    /// ```
    pub async fn serve(
        self,
        mut listener: impl Listener<Addr: Clone + Sync + 'static>,
        app: Router,
        stop: impl Future,
        grace: Duration,
    ) -> Stopped {
        // This turns the handlers into routes once, and not for each request.
        let app = app.with_state(());
        let (open, close) = Context::background().with_cancel();
        let count = Count::default();
        let tasks = Tasks { open, count };

        let accepting = &self.shared.accepting;
        let accept = async {
            loop {
                let (io, address) = listener.accept().await;
                let (app, accepting) = (app.clone(), accepting.clone());
                tasks.execute(connection(accepting, tasks.clone(), app, io, address));
            }
        };
        tokio::select! {
            biased;
            _ = stop => {}
            _ = accepting.run(accept) => {}
        }
        drop(listener);
        self.shared.drain.cancel();

        let all_ended = async || {
            tasks.count.zero().await;
            self.shared.armed_clean_ups.zero().await;
        };
        let mut stopped = Stopped::Drained;
        if timeout(grace, all_ended()).await.is_err() {
            self.cancel();
            stopped = match timeout(self.wind_down.saturating_add(FLUSH), all_ended()).await {
                Ok(()) => Stopped::Canceled,
                Err(_) => Stopped::Dropped,
            };
        }
        close.cancel();
        tasks.count.zero().await;
        self.cleaned_up().await;
        stopped
    }
}

async fn connection(
    accepting: Context,
    tasks: Tasks,
    app: Router,
    io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    address: impl Clone + Send + Sync + 'static,
) {
    let service = service_fn(move |mut request: Request<Incoming>| {
        let peer = ConnectInfo(address.clone());
        request.extensions_mut().insert(peer);
        // A router is always ready.
        app.clone().call(request)
    });
    let builder = Builder::new(tasks);
    let mut connection = pin!(builder.serve_connection_with_upgrades(TokioIo::new(io), service));
    // A connection's own error is the client's doing, and each request has reported its end.
    if accepting.run(connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}
