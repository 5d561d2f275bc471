//! hyper's clients of both versions, and connections in memory, which work on virtual time.

use std::io;
use std::pin::Pin;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::serve::Listener;
use ctxtree::server::{ContextLayer, Stopped};
use http::Response;
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::Instant;

pub const LIMIT: Duration = Duration::from_secs(30);
pub const GRACE: Duration = Duration::from_secs(10);
pub const WIND_DOWN: Duration = ms(750);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// The output of `future`, and how long it took.
pub async fn timed<F: Future>(future: F) -> (F::Output, Duration) {
    let start = Instant::now();
    (future.await, start.elapsed())
}

#[derive(Clone, Copy, Debug)]
pub enum Version {
    Http1,
    Http2,
}

pub const BOTH: [Version; 2] = [Version::Http1, Version::Http2];

pub enum Sender {
    Http1(http1::SendRequest<Body>),
    Http2(http2::SendRequest<Body>),
}

pub type Reply = Pin<Box<dyn Future<Output = hyper::Result<Response<Incoming>>> + Send>>;

impl Sender {
    pub async fn over(
        io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        version: Version,
    ) -> hyper::Result<Sender> {
        let io = TokioIo::new(io);
        Ok(match version {
            Version::Http1 => {
                let (sender, connection) = http1::handshake(io).await?;
                tokio::spawn(connection);
                Sender::Http1(sender)
            }
            Version::Http2 => {
                let mut builder = http2::Builder::new(TokioExecutor::new());
                // So that a reader soon holds the server up by not reading.
                builder.initial_stream_window_size(16 * 1024);
                let (sender, connection) = builder.handshake(io).await?;
                tokio::spawn(connection);
                Sender::Http2(sender)
            }
        })
    }

    pub fn send(&mut self, request: Request) -> Reply {
        match self {
            Sender::Http1(sender) => Box::pin(sender.send_request(request)),
            Sender::Http2(sender) => Box::pin(sender.send_request(request)),
        }
    }
}

pub fn request(method: &str, path: &str) -> Request {
    let request = Request::builder()
        .method(method)
        .uri(format!("http://test{path}"));
    request.body(Body::empty()).unwrap()
}

pub struct Pipes(pub UnboundedReceiver<DuplexStream>);

impl Listener for Pipes {
    type Io = DuplexStream;
    type Addr = &'static str;

    async fn accept(&mut self) -> (DuplexStream, &'static str) {
        match self.0.recv().await {
            Some(pipe) => (pipe, "a pipe"),
            None => std::future::pending().await,
        }
    }

    fn local_addr(&self) -> io::Result<&'static str> {
        Ok("memory")
    }
}

#[derive(Clone)]
pub struct Door(UnboundedSender<DuplexStream>);

impl Door {
    pub fn new() -> (Door, Pipes) {
        let (door, pipes) = unbounded_channel();
        (Door(door), Pipes(pipes))
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    pub fn pipe(&self) -> DuplexStream {
        let (near, far) = tokio::io::duplex(16 * 1024);
        self.0.send(far).unwrap();
        near
    }

    pub async fn connect(&self, version: Version) -> Sender {
        Sender::over(self.pipe(), version).await.unwrap()
    }
}

/// `Shutdown::serve`, running.
pub struct Serving {
    pub door: Door,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Stopped>,
}

impl Serving {
    pub fn start(layer: &ContextLayer, routes: Router) -> Serving {
        let ((door, pipes), (stop, signal)) = (Door::new(), oneshot::channel());
        let app = routes.layer(layer.clone());
        let task = tokio::spawn(layer.shutdown().serve(pipes, app, signal, GRACE));
        Serving { door, stop, task }
    }

    pub fn stop(self) -> impl Future<Output = (Stopped, Duration)> {
        _ = self.stop.send(());
        let signalled = Instant::now();
        async move { (self.task.await.unwrap(), signalled.elapsed()) }
    }
}
