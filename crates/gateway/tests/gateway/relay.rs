//! A TCP relay that holds back what a test tells it to, and so forces the bad order of a race.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::sync::watch;

use crate::rig::{eventually, loopback};

#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    Nothing,
    NewConnections,
    /// On the first connection only, as are replies.
    Requests,
    Replies,
}

pub struct State {
    hold: Hold,
    /// Connections or chunks of data that have been held back so far.
    pub held: usize,
    /// Connections that both ends have closed.
    pub closed: usize,
}

#[derive(Clone)]
pub struct Relay {
    pub url: String,
    state: Arc<watch::Sender<State>>,
}

impl Relay {
    /// `url` leads to `port` on loopback.
    pub fn to(url: &str, port: u16) -> Relay {
        let listener = loopback();
        let own = listener.local_addr().unwrap().port();
        let relay = Relay {
            url: url.replace(&format!(":{port}/"), &format!(":{own}/")),
            state: Arc::new(watch::Sender::new(State {
                hold: Hold::Nothing,
                held: 0,
                closed: 0,
            })),
        };
        let accepting = relay.clone();
        tokio::spawn(async move {
            for count in 0.. {
                let (client, _) = listener.accept().await.unwrap();
                tokio::spawn(accepting.clone().join(client, port, count == 0));
            }
        });
        relay
    }

    pub fn hold(&self, hold: Hold) {
        self.state.send_modify(|state| state.hold = hold);
    }

    pub async fn until(&self, what: &str, holds: impl FnMut(&State) -> bool) {
        let mut state = self.state.subscribe();
        eventually(what, state.wait_for(holds)).await.unwrap();
    }

    async fn pass(&self, kind: Option<Hold>) {
        let mut state = self.state.subscribe();
        if Some(state.borrow().hold) == kind {
            self.state.send_modify(|state| state.held += 1);
            let _ = state.wait_for(|state| Some(state.hold) != kind).await;
        }
    }

    async fn join(self, mut client: TcpStream, port: u16, first: bool) -> io::Result<()> {
        self.pass(Some(Hold::NewConnections)).await;
        let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
        let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
        let _either_may_be_reset = tokio::join!(
            self.copy(from_client, to_server, first.then_some(Hold::Requests)),
            self.copy(from_server, to_client, first.then_some(Hold::Replies)),
        );
        self.state.send_modify(|state| state.closed += 1);
        Ok(())
    }

    async fn copy(
        &self,
        mut from: ReadHalf<'_>,
        mut to: WriteHalf<'_>,
        kind: Option<Hold>,
    ) -> io::Result<()> {
        let mut chunk = Vec::with_capacity(4096);
        while from.read_buf(&mut chunk).await.is_ok_and(|read| read > 0) {
            self.pass(kind).await;
            to.write_all(&chunk).await?;
            chunk.clear();
        }
        to.shutdown().await
    }
}
