//! Just enough of an HTTP/1.1 client, with no task or buffer for an idle connection.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Client(TcpStream);

impl Client {
    pub async fn connect(address: SocketAddr) -> Result<Client> {
        let socket = TcpStream::connect(address).await;
        let socket = socket.context("a client cannot connect to the service")?;
        socket.set_nodelay(true)?;
        Ok(Client(socket))
    }

    pub async fn get(&mut self, path: &str) -> Result<()> {
        let request = format!("GET {path} HTTP/1.1\r\nhost: gateway\r\n\r\n");
        Ok(self.0.write_all(request.as_bytes()).await?)
    }

    /// The status and the body.
    pub async fn response(&mut self) -> Result<(u16, Vec<u8>)> {
        let mut received = Vec::with_capacity(512);
        loop {
            let read = self.0.read_buf(&mut received).await?;
            ensure!(read > 0, "the service closed a client's connection");
            if let Some((status, body)) = parse(&received)? {
                return Ok((status, body.to_vec()));
            }
        }
    }

    /// Closes with a reset, so that thousands of ports are not kept from the next run for a minute.
    pub fn reset(self) {
        let _closed_either_way = self.0.set_zero_linger();
    }
}

/// `None` until all of the response is there.
fn parse(received: &[u8]) -> Result<Option<(u16, &[u8])>> {
    let mut headers = [httparse::EMPTY_HEADER; 8];
    let mut response = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(head) = response.parse(received)? else {
        return Ok(None);
    };
    let length = (response.headers.iter()).find(|header| header.name == "content-length");
    let length: usize = str::from_utf8(length.context("no content-length")?.value)?.parse()?;
    Ok(response.code.zip(received.get(head..head + length)))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_response_is_complete_only_with_its_last_byte() {
        let whole = b"HTTP/1.1 503 No\r\ncontent-length: 4\r\n\r\nbusy";
        for cut in 0..whole.len() {
            assert_eq!(parse(&whole[..cut]).unwrap(), None);
        }
        assert_eq!(parse(whole).unwrap(), Some((503, &b"busy"[..])));
    }
}
