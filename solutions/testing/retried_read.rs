use std::time::Duration;

use tokio::io::{AsyncWriteExt, duplex};
use tokio::time::{sleep, timeout};
use under_test::Reader;

const BODIES: [&[u8]; 3] = [b"hello", b"", &[7; 100]];

/// The bytes that are sent for a message: its length, and then its body.
fn encode(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u16).to_be_bytes(), body].concat()
}

/// Calls the reader once. If that has to wait, it is dropped, and the result is `Err`.
async fn try_once(reader: &mut Reader) -> Result<Option<Vec<u8>>, ()> {
    let result = timeout(Duration::ZERO, reader.next_message()).await;
    result.map_err(drop)
}

#[tokio::test(start_paused = true)]
async fn a_drop_before_every_byte_loses_nothing() {
    let (mut peer, stream) = duplex(1024);
    let mut reader = Reader::new(stream);
    for body in BODIES {
        for byte in encode(body) {
            // This also proves that the drop really happened.
            assert_eq!(try_once(&mut reader).await, Err(()));
            peer.write_all(&[byte]).await.unwrap();
        }
        assert_eq!(try_once(&mut reader).await, Ok(Some(body.to_vec())));
    }
    drop(peer);
    assert_eq!(try_once(&mut reader).await, Ok(None));
}

#[tokio::test(start_paused = true)]
async fn the_bytes_may_be_split_anywhere() {
    let bytes = BODIES.map(encode).concat();
    for split in 0..bytes.len() {
        let (mut peer, stream) = duplex(1024);
        let mut reader = Reader::new(stream);
        let mut bodies = Vec::new();
        for part in [&bytes[..split], &bytes[split..]] {
            peer.write_all(part).await.unwrap();
            // The loop ends with a drop, perhaps inside a message that was read ahead.
            while let Ok(body) = try_once(&mut reader).await {
                bodies.push(body.expect("the stream is open"));
            }
        }
        assert_eq!(bodies, BODIES);
    }
}

#[tokio::test(start_paused = true)]
async fn one_call_waits_for_every_byte() {
    let (mut peer, stream) = duplex(1024);
    let mut reader = Reader::new(stream);
    let write = async {
        for byte in encode(b"slow") {
            sleep(Duration::from_secs(1)).await;
            peer.write_all(&[byte]).await.unwrap();
        }
    };
    let read = timeout(Duration::from_secs(600), reader.next_message());
    let (body, ()) = tokio::join!(read, write);
    assert_eq!(body, Ok(Some(b"slow".to_vec())));
}

#[tokio::test(start_paused = true)]
async fn a_close_loses_no_message() {
    let (mut peer, stream) = duplex(1024);
    let mut reader = Reader::new(stream);
    peer.write_all(&BODIES.map(encode).concat()).await.unwrap();
    peer.shutdown().await.unwrap();
    for body in BODIES {
        assert_eq!(try_once(&mut reader).await, Ok(Some(body.to_vec())));
    }
    assert_eq!(try_once(&mut reader).await, Ok(None));
}
