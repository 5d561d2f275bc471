//! What axum on hyper notices, over loopback sockets and in real time. The time limit
//! is far off unless a test is about it, so no test races with a clock.

use std::future::pending;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::routing::any;
use bytes::Bytes;
use ctxtree::Context;
use ctxtree::server::{ContextLayer, RequestEnd, Shutdown};
use http::Response;
use http_body_util::{BodyExt, Channel};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::peers::{BOTH, Reply, Sender, Version, request};

const FAR_OFF: Duration = Duration::from_mins(2);
const GET: &str = "GET /hang HTTP/1.1\r\nhost: test\r\n\r\n";

/// Each route reports its context when it has done all that it will.
async fn handle(
    ctx: Context,
    State(report): State<UnboundedSender<Context>>,
    request: Request,
) -> Result<Response<Body>, ctxtree::Error> {
    let (head, body) = request.into_parts();
    let path = head.uri.path();
    let _unread = match path {
        "/read-then-hang" => body.collect().await.map(|_| None).unwrap(),
        "/discard-then-hang" => {
            drop(body);
            None
        }
        _ => Some(body),
    };
    report.send(ctx.clone()).unwrap();
    Ok(match path {
        "/whole" => Response::new("whole".into()),
        "/empty" => Response::default(),
        "/chunks" | "/sized" | "/endless" => {
            let (mut sender, body) = Channel::<Bytes>::new(1);
            sender.send_data("part".into()).await.unwrap();
            let mut response = Response::new(Body::new(body));
            if path == "/sized" {
                response.headers_mut().insert("content-length", 4.into());
            }
            if path == "/endless" {
                tokio::spawn(async move { (ctx.done().await, sender) });
            }
            response
        }
        _ => ctx.run(pending()).await?,
    })
}

struct Server {
    address: SocketAddr,
    contexts: UnboundedReceiver<Context>,
    shutdown: Shutdown,
}

impl Server {
    async fn bind(limit: Duration) -> (Server, TcpListener, Router) {
        let (layer, (report, contexts)) = (ContextLayer::new(limit), unbounded_channel());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, shutdown) = (listener.local_addr().unwrap(), layer.shutdown());
        let app = Router::new()
            .fallback(any(handle))
            .with_state(report)
            .layer(layer);
        (
            Server {
                address,
                contexts,
                shutdown,
            },
            listener,
            app,
        )
    }

    async fn start(limit: Duration) -> Server {
        let (server, listener, app) = Server::bind(limit).await;
        tokio::spawn(axum::serve(listener, app).into_future());
        server
    }

    async fn next_context(&mut self) -> Context {
        self.contexts.recv().await.unwrap()
    }

    /// Sends `text`, and hangs up once the handler has started.
    async fn send_and_leave(&mut self, text: &str) -> Context {
        let mut socket = TcpStream::connect(self.address).await.unwrap();
        socket.write_all(text.as_bytes()).await.unwrap();
        self.next_context().await
    }

    /// Serving another client gives the server, on this one thread, its chance to look.
    async fn assert_unnoticed(&mut self, ctx: Context) {
        let other = self.send_and_leave(GET).await;
        assert_eq!(end_of(&other).await, RequestEnd::Disconnected);
        assert_eq!(RequestEnd::of(&ctx), None);
        self.shutdown.cancel();
        assert_eq!(end_of(&ctx).await, RequestEnd::Shutdown);
    }
}

struct Client {
    sender: Sender,
    /// A second handle on the connection, to close it under hyper's feet.
    socket: std::net::TcpStream,
}

impl Client {
    async fn connect(server: &Server, version: Version) -> Client {
        let socket = TcpStream::connect(server.address)
            .await
            .unwrap()
            .into_std()
            .unwrap();
        let io = TcpStream::from_std(socket.try_clone().unwrap()).unwrap();
        let sender = Sender::over(io, version).await.unwrap();
        Client { sender, socket }
    }

    fn send(&mut self, request: Request) -> Reply {
        self.sender.send(request)
    }

    fn hang_up(&self) {
        self.socket.shutdown(std::net::Shutdown::Both).unwrap();
    }
}

async fn end_of(ctx: &Context) -> RequestEnd {
    ctx.done().await;
    RequestEnd::of(ctx).unwrap()
}

#[tokio::test]
async fn a_response_of_any_shape_ends_the_context_as_sent() {
    let mut server = Server::start(FAR_OFF).await;
    let shapes = [
        ("GET", "/whole", "whole"),
        ("GET", "/empty", ""),
        ("GET", "/chunks", "part"),
        ("GET", "/sized", "part"),
        ("HEAD", "/whole", ""),
        ("HEAD", "/endless", ""),
    ];
    for version in BOTH {
        for (method, path, text) in shapes {
            let mut client = Client::connect(&server, version).await;
            let response = client.send(request(method, path)).await.unwrap();
            assert_eq!(response.collect().await.unwrap().to_bytes(), text);
            let end = end_of(&server.next_context().await).await;
            assert_eq!(end, RequestEnd::ResponseSent, "{version:?} {method} {path}");
        }
    }
}

#[tokio::test]
async fn a_closed_connection_is_noticed_during_the_handler_and_during_the_body() {
    let mut server = Server::start(FAR_OFF).await;
    for version in BOTH {
        for path in ["/hang", "/endless"] {
            let mut client = Client::connect(&server, version).await;
            let mut reply = client.send(request("GET", path));
            let ctx = server.next_context().await;
            let _response = if path == "/endless" {
                Some((&mut reply).await.unwrap())
            } else {
                None
            };
            assert!(!ctx.is_done());
            client.hang_up();
            assert_eq!(
                end_of(&ctx).await,
                RequestEnd::Disconnected,
                "{version:?} {path}"
            );
        }
    }
}

#[tokio::test]
async fn http2_notices_a_reset_stream_even_with_its_body_unread_and_spares_the_others() {
    let mut server = Server::start(FAR_OFF).await;
    let mut client = Client::connect(&server, Version::Http2).await;
    let _kept_reply = client.send(request("GET", "/hang"));
    let kept = server.next_context().await;

    for body in ["", "never read"] {
        let reply = client.send(request("POST", "/hang").map(|_| body.into()));
        let ctx = server.next_context().await;
        drop(reply);
        assert_eq!(end_of(&ctx).await, RequestEnd::Disconnected);
    }
    assert!(!kept.is_done());
}

#[tokio::test]
async fn http2_notices_a_closed_connection_whatever_became_of_the_requests_body() {
    let mut server = Server::start(FAR_OFF).await;
    for path in ["/hang", "/discard-then-hang", "/read-then-hang"] {
        let mut client = Client::connect(&server, Version::Http2).await;
        let (mut sender, body) = Channel::<Bytes>::new(1);
        sender.send_data("part".into()).await.unwrap();
        let _still_sending = (path != "/read-then-hang").then_some(sender);
        let _reply = client.send(request("POST", path).map(|_| Body::new(body)));
        let ctx = server.next_context().await;
        client.hang_up();
        assert_eq!(end_of(&ctx).await, RequestEnd::Disconnected, "{path}");
    }
}

fn post(path: &str, declared: usize) -> String {
    format!("POST {path} HTTP/1.1\r\nhost: test\r\ncontent-length: {declared}\r\n\r\nfour")
}

#[tokio::test]
async fn http1_notices_once_the_requests_body_has_been_read() {
    let mut server = Server::start(FAR_OFF).await;
    let ctx = server.send_and_leave(&post("/read-then-hang", 4)).await;
    assert_eq!(end_of(&ctx).await, RequestEnd::Disconnected);
}

#[tokio::test]
async fn http1_cannot_notice_while_part_of_the_requests_body_is_unread() {
    let mut server = Server::start(FAR_OFF).await;
    let ctx = server.send_and_leave(&post("/hang", 100)).await;
    server.assert_unnoticed(ctx).await;
}

#[tokio::test]
async fn http1_cannot_notice_after_the_handler_has_discarded_an_incomplete_body() {
    let mut server = Server::start(FAR_OFF).await;
    let ctx = server
        .send_and_leave(&post("/discard-then-hang", 100))
        .await;
    server.assert_unnoticed(ctx).await;
}

#[tokio::test]
async fn http1_cannot_notice_while_a_pipelined_request_is_waiting() {
    let mut server = Server::start(FAR_OFF).await;
    let ctx = server.send_and_leave(&GET.repeat(2)).await;
    server.assert_unnoticed(ctx).await;
}

#[tokio::test]
async fn http1_cannot_notice_with_half_close_on() {
    let (mut server, listener, app) = Server::bind(FAR_OFF).await;
    tokio::spawn(async move {
        for half_close in [true, false] {
            let io = TokioIo::new(listener.accept().await.unwrap().0);
            let service = TowerToHyperService::new(app.clone());
            let mut builder = hyper::server::conn::http1::Builder::new();
            tokio::spawn(builder.half_close(half_close).serve_connection(io, service));
        }
    });
    let ctx = server.send_and_leave(GET).await;
    server.assert_unnoticed(ctx).await;
}

#[tokio::test]
async fn the_time_limit_and_the_callers_timeout_reach_the_client() {
    let cases = [
        (
            Duration::from_millis(5),
            "99999999H",
            504,
            Some(RequestEnd::TimeLimit),
        ),
        (FAR_OFF, "5m", 504, Some(RequestEnd::CallerTimeout)),
        (FAR_OFF, "0S", 504, Some(RequestEnd::CallerTimeout)),
        (FAR_OFF, "-1S", 400, None),
        (FAR_OFF, "123456789S", 400, None),
    ];
    for version in BOTH {
        for (limit, header, status, end) in cases {
            let mut server = Server::start(limit).await;
            let mut request = request("GET", "/hang");
            request
                .headers_mut()
                .insert("grpc-timeout", header.parse().unwrap());
            let mut client = Client::connect(&server, version).await;
            let response = client.send(request).await.unwrap();
            let seen = server
                .contexts
                .try_recv()
                .ok()
                .and_then(|ctx| RequestEnd::of(&ctx));
            assert_eq!(
                (response.status().as_u16(), seen),
                (status, end),
                "{version:?} {header}"
            );
        }
    }
}

#[tokio::test]
async fn a_graceful_shutdown_finishes_when_the_grace_period_ends_the_last_request() {
    for version in BOTH {
        let (mut server, listener, app) = Server::bind(FAR_OFF).await;
        let (running, stop) = Context::background().with_cancel();
        let shutdown = server.shutdown.clone();
        let serve = axum::serve(listener, app).with_graceful_shutdown(async move {
            running.done().await;
            shutdown.cancel_after(Duration::from_millis(5));
        });
        let serving = tokio::spawn(serve.into_future());

        let mut client = Client::connect(&server, version).await;
        let reply = client.send(request("GET", "/hang"));
        let ctx = server.next_context().await;
        stop.cancel();
        assert_eq!(reply.await.unwrap().status(), 503);
        assert_eq!(RequestEnd::of(&ctx), Some(RequestEnd::Shutdown));
        drop(client);
        serving.await.unwrap().unwrap();
    }
}
