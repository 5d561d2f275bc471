//! The calls of `loopback` without hyper or a socket: a request goes straight to the layer. It is for
//! checks that do not depend on the connection, since it compiles in less time.
#![allow(dead_code, reason = "each check uses a part of this")]

use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::handler::Handler;
use axum::http::{HeaderName, HeaderValue};
use ctxtree::server::{ContextLayer, Shutdown};
use grader::time::{millis, settle};

use crate::direct::{Call, Handling, Seen};
use crate::loopback::{Reply, wait};

pub struct Server {
    handle: Box<dyn Fn(Request) -> Handling>,
    shutdown: Shutdown,
}

impl Server {
    pub fn of<T: 'static>(handler: impl Handler<T, ()>, time_limit: Duration) -> Server {
        Server::behind(ContextLayer::new(time_limit), handler)
    }

    pub fn behind<T: 'static>(layer: ContextLayer, handler: impl Handler<T, ()>) -> Server {
        let (shutdown, handler) = (layer.shutdown(), handler.layer(layer));
        let handle = Box::new(move |request| Box::pin(handler.clone().call(request, ())) as _);
        Server { handle, shutdown }
    }

    pub async fn cancel_requests(&self) {
        grader::trace::cancel("the server cancelled its requests");
        self.shutdown.cancel();
        settle().await;
    }

    pub async fn get_with(&self, path: &str, headers: &[&str]) -> Client {
        let mut request = Request::new(Body::empty());
        *request.uri_mut() = path.parse().unwrap();
        for header in headers {
            let (name, value) = header.split_once(": ").unwrap();
            let name = HeaderName::from_bytes(name.as_bytes()).unwrap();
            request
                .headers_mut()
                .insert(name, HeaderValue::from_str(value).unwrap());
        }
        let call = Call::start((self.handle)(request));
        settle().await;
        Client(call)
    }
}

pub struct Client(Call);

impl Client {
    /// The response so far. It does not wait for one.
    pub fn reply(&mut self) -> Reply {
        let Seen { status, body, .. } = self.0.seen();
        Reply { status, body }
    }

    /// Lets time pass until the response has come, or for `limit`. Also returns how much passed.
    pub async fn reply_within(&mut self, limit: Duration) -> (Reply, Duration) {
        let mut took = Duration::ZERO;
        while self.0.seen().status == 0 && took < limit {
            wait(millis(50)).await;
            took += millis(50);
        }
        (self.reply(), took)
    }

    /// Drops the handler, as hyper does when it sees a disconnect.
    pub async fn leave(self) {
        self.0.task.abort();
        settle().await;
    }
}
