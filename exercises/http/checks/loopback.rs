//! An axum server on a loopback port, and HTTP/1.1 clients for it, under stepped time. The chapter's
//! checks and programs share it.
//!
//! Each call returns when the server has done all that it will do until the clock moves.
#![allow(dead_code, reason = "each check uses a part of this")]

#[path = "metered.rs"]
mod metered;

use std::fmt;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::Router;
use axum::handler::{Handler, HandlerWithoutStateExt};
use axum::serve::Listener;
use ctxtree::server::{ContextLayer, Shutdown};
use grader::stepped::{advance, patiently};
use grader::time::settle;
use metered::{Backlog, Meter, MeteredListener};

/// Every timer in this chapter is a multiple of it, so each fires at its own moment.
const TICK: Duration = Duration::from_millis(50);

/// Lets this much time pass.
pub async fn wait(time: Duration) {
    for _ in 0..time.as_millis() / TICK.as_millis() {
        advance(TICK).await;
    }
}

pub struct Server {
    address: SocketAddr,
    backlog: Weak<Backlog>,
    shutdown: Option<Shutdown>,
}

impl Server {
    pub fn start(app: Router) -> Server {
        let (server, listener) = Server::listen();
        tokio::spawn(axum::serve(listener, app).into_future());
        server
    }

    /// Gives every request to `handler`, behind a `ContextLayer`. It compiles in less time than a
    /// `Router` does, and so the verdict comes sooner.
    pub fn of<T: 'static>(handler: impl Handler<T, ()>, time_limit: Duration) -> Server {
        Server::behind(ContextLayer::new(time_limit), handler)
    }

    pub fn behind<T: 'static>(layer: ContextLayer, handler: impl Handler<T, ()>) -> Server {
        grader::trace::out_of_sight();
        let (mut server, listener) = Server::listen();
        server.shutdown = Some(layer.shutdown());
        let service = handler.layer(layer).into_make_service();
        tokio::spawn(axum::serve(listener, service).into_future());
        server
    }

    /// For code that calls `axum::serve` itself.
    pub fn listen() -> (Server, MeteredListener) {
        let listener = MeteredListener::on_loopback();
        let server = Server {
            address: listener.local_addr().unwrap(),
            backlog: Arc::downgrade(&listener.backlog),
            shutdown: None,
        };
        (server, listener)
    }

    /// Ends every request's context, as the end of a grace period does.
    pub async fn cancel_requests(&self) {
        let shutdown = self.shutdown.as_ref();
        shutdown.expect("made by `Server::of`").cancel();
        settle().await;
    }

    pub fn is_listening(&self) -> bool {
        self.backlog.strong_count() > 0
    }

    pub fn connect(&self) -> Client {
        // Once the listener has closed, its port may be another program's.
        let backlog = self.backlog.upgrade().expect("the server is listening");
        let socket = TcpStream::connect(self.address).unwrap();
        socket.set_nodelay(true).unwrap();
        let meter = Arc::<Meter>::default();
        let entry = (socket.local_addr().unwrap(), meter.clone());
        backlog.lock().unwrap().push(entry);
        Client {
            socket,
            meter,
            sent: 0,
            received: Vec::new(),
        }
    }

    pub async fn get(&self, path: &str) -> Client {
        self.get_with(path, &[]).await
    }

    pub async fn get_with(&self, path: &str, headers: &[&str]) -> Client {
        let mut client = self.connect();
        client.send(&head("GET", path, headers)).await;
        client
    }

    /// The body must fit in the socket's buffers, as 32 KiB does.
    pub async fn post(&self, path: &str, body: &str) -> Client {
        let mut client = self.connect();
        client.send(&(post_head(path, body.len()) + body)).await;
        client
    }
}

pub fn head(method: &str, path: &str, headers: &[&str]) -> String {
    let mut head = format!("{method} {path} HTTP/1.1\r\nhost: localhost\r\n");
    for header in headers {
        head += &format!("{header}\r\n");
    }
    head + "\r\n"
}

pub fn post_head(path: &str, length: usize) -> String {
    head("POST", path, &[&format!("content-length: {length}")])
}

pub struct Client {
    socket: TcpStream,
    meter: Arc<Meter>,
    sent: usize,
    received: Vec<u8>,
}

impl Client {
    pub async fn send(&mut self, text: &str) {
        self.socket.write_all(text.as_bytes()).unwrap();
        self.sent += text.len();
        delivered(&self.meter, self.sent).await;
    }

    /// The response so far. It does not wait for one.
    pub fn reply(&mut self) -> Reply {
        let had = self.received.len();
        self.received.resize(self.meter.reading().written, 0);
        self.socket.read_exact(&mut self.received[had..]).unwrap();
        let text = String::from_utf8_lossy(&self.received);
        let (head, body) = text.split_once("\r\n\r\n").unwrap_or_default();
        Reply {
            status: head.get(9..12).map_or(0, |code| code.parse().unwrap()),
            body: body.to_owned(),
        }
    }

    /// Lets time pass until the response has come, or for `limit`. Also returns how much passed.
    pub async fn reply_within(&mut self, limit: Duration) -> (Reply, Duration) {
        let mut took = Duration::ZERO;
        while !self.reply().has_come() && took < limit {
            advance(TICK).await;
            took += TICK;
        }
        (self.reply(), took)
    }

    /// Closes the socket, and says whether the server noticed.
    pub async fn leave(self) -> bool {
        drop(self.socket);
        // The end of the stream counts as one more byte, which no read returns.
        delivered(&self.meter, self.sent + 1).await;
        self.meter.reading().closed
    }
}

/// Returns when the server has read `sent` bytes or has stopped reading, and every task is waiting.
async fn delivered(meter: &Meter, sent: usize) {
    patiently(async {
        loop {
            settle().await;
            let reading = meter.reading();
            if reading.read == sent || reading.sated || reading.closed {
                break;
            }
            meter.changed.notified().await;
        }
    })
    .await;
}

pub struct Reply {
    /// 0 if nothing has come.
    pub status: u16,
    pub body: String,
}

impl Reply {
    pub fn is(&self, status: u16, body: &str) -> bool {
        self.status == status && self.body == body
    }

    pub fn has_come(&self) -> bool {
        self.status != 0
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.status, &*self.body) {
            (0, _) => f.write_str("no response"),
            (status, "") => write!(f, "{status}"),
            (status, body) => write!(f, "{status} {body:?}"),
        }
    }
}
