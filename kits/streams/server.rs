//! axum's own server, on connections in memory.

use std::future::pending;
use std::io;

use axum::Router;
use axum::serve::Listener;
use futures::future::BoxFuture;
use tokio::io::DuplexStream;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_util::sync::CancellationToken;

use crate::Client;

/// A server that has not started yet.
pub struct Server {
    listener: Connections,
    pub(crate) has_drained: CancellationToken,
}

impl Server {
    pub fn with_client() -> (Server, Client) {
        let (connect, accept) = unbounded_channel();
        let server = Server {
            listener: Connections(accept),
            has_drained: CancellationToken::new(),
        };
        (server, Client(connect))
    }

    /// `axum::serve(listener, app).with_graceful_shutdown(stop)`.
    pub fn run(
        self,
        app: Router,
        stop: impl Future<Output = ()> + Send + 'static,
    ) -> BoxFuture<'static, ()> {
        self.run_boxed(app, Box::pin(stop))
    }

    /// Not generic, so that hyper is compiled here and not in the caller.
    fn run_boxed(self, app: Router, stop: BoxFuture<'static, ()>) -> BoxFuture<'static, ()> {
        let listener = self.listener;
        Box::pin(async move {
            // ANCHOR: run
            axum::serve(listener, app)
                .with_graceful_shutdown(stop)
                .await
                .unwrap();
            // ANCHOR_END: run
            self.has_drained.cancel();
        })
    }
}

struct Connections(UnboundedReceiver<DuplexStream>);

impl Listener for Connections {
    type Io = DuplexStream;
    type Addr = ();

    async fn accept(&mut self) -> (DuplexStream, ()) {
        match self.0.recv().await {
            Some(connection) => (connection, ()),
            None => pending().await,
        }
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}
