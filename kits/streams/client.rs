//! An HTTP/1.1 client that tells a complete body from a broken one.

use std::fmt;

use axum::Router;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::sync::mpsc::UnboundedSender;

use crate::Server;

/// Less than any response's head, so a client that does not read always blocks the server's write.
const BYTES_IN_TRANSIT: usize = 64;

#[derive(Clone)]
pub struct Client(pub(crate) UnboundedSender<DuplexStream>);

impl Client {
    /// A client of `app`, which is served until the program ends.
    pub fn of(app: Router) -> Client {
        let (server, client) = Server::with_client();
        tokio::spawn(server.run(app, std::future::pending()));
        client
    }

    /// Sends a request, and reads nothing. The connection is closed if no server is listening.
    pub async fn open(&self, path: &str) -> DuplexStream {
        self.open_slowly(path, async {}).await
    }

    /// As `open`, but the empty line that ends the request is sent only after `pause`.
    pub(crate) async fn open_slowly(&self, path: &str, pause: impl Future) -> DuplexStream {
        let (mut ours, theirs) = duplex(BYTES_IN_TRANSIT);
        let _ = self.0.send(theirs);
        let request = format!("GET {path} HTTP/1.1\r\nhost: a\r\nconnection: close\r\n");
        let _ = ours.write_all(request.as_bytes()).await;
        pause.await;
        let _ = ours.write_all(b"\r\n").await;
        ours
    }

    /// Sends a request, and reads until the server closes the connection.
    pub async fn get(&self, path: &str) -> Response {
        let mut received = Vec::new();
        let _ = self.open(path).await.read_to_end(&mut received).await;
        Response::parse(&received)
    }
}

#[derive(Debug, Default)]
pub struct Response {
    /// 0 if there was none.
    pub status: u16,
    pub body: String,
    pub is_complete: bool,
}

impl Response {
    pub(crate) fn parse(received: &[u8]) -> Response {
        let text = String::from_utf8_lossy(received);
        let Some((head, mut rest)) = text.split_once("\r\n\r\n") else {
            return Response::default();
        };
        let mut response = Response {
            status: head[9..12].parse().expect("hyper sends a status"),
            ..Response::default()
        };
        let mut headers = head.lines();
        if let Some(length) = headers.find_map(|line| line.strip_prefix("content-length: ")) {
            response.body = rest.to_owned();
            response.is_complete = length.parse() == Ok(rest.len());
            return response;
        }
        while let Some((chunk, after)) = first_chunk(rest) {
            response.body += chunk;
            response.is_complete = chunk.is_empty();
            rest = after;
        }
        response
    }

    /// The data of each server-sent event.
    pub fn events(&self) -> Vec<&str> {
        let lines = self.body.lines();
        Vec::from_iter(lines.filter_map(|line| line.strip_prefix("data: ")))
    }

    /// `complete` or `broken`.
    pub fn state(&self) -> &'static str {
        match self.is_complete {
            true => "complete",
            false => "broken",
        }
    }
}

fn first_chunk(text: &str) -> Option<(&str, &str)> {
    let (size, rest) = text.split_once("\r\n")?;
    let (chunk, rest) = rest.split_at_checked(usize::from_str_radix(size, 16).ok()?)?;
    Some((chunk, rest.strip_prefix("\r\n")?))
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.body.lines().count();
        write!(f, "{}, {rows} rows, {}", self.status, self.state())
    }
}
