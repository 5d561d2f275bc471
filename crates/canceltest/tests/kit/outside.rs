//! Sockets and threads, beside each kind of clock.

use std::io::Write;
use std::thread;
use std::time::Duration;

use canceltest::{Clock, Cut};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, sleep, timeout};

use crate::verdict::*;

/// A connection to a thread, which sends `bytes` when it gets round to it.
async fn slow_peer(bytes: &'static [u8]) -> TcpStream {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut peer = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(5));
        peer.write_all(bytes)
    });
    listener.accept().await.unwrap().0
}

#[test]
fn a_socket_is_waited_for_on_virtual_time() {
    let test = async |cut: &Cut| {
        let mut stream = slow_peer(b"ab").await;
        let pair = async || {
            let first = stream.read_u8().await.ok();
            (first, stream.read_u8().await.ok())
        };
        cut.retry(pair).await
    };
    fails_at("(first, ", "(Some(98), None)", || {
        ONCE.patience(secs(60)).cancel_safe(test)
    });
}

#[test]
fn a_frozen_or_real_clock_keeps_a_timeout_from_firing_early() {
    for clock in [Clock::Frozen, Clock::Real] {
        ONCE.clock(clock)
            .patience(secs(60))
            .every_await(async |cut| {
                let mut stream = slow_peer(b"a").await;
                let result = cut.run(timeout(secs(600), stream.read_u8())).await;
                assert!(matches!(result, None | Some(Ok(Ok(b'a')))), "{result:?}");
            });
    }
}

#[test]
fn a_virtual_day_passes_exactly() {
    ONCE.every_await(async |cut| {
        let began = Instant::now();
        if cut.run(sleep(secs(86_400))).await.is_some() {
            assert_eq!(began.elapsed(), secs(86_400));
        }
    });
}
