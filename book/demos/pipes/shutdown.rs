//! Ends a read on a socket in two ways, and shows what the reader sees.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

fn connected_pair() -> io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let peer = TcpStream::connect(listener.local_addr()?)?;
    let (socket, _) = listener.accept()?;
    // On Windows, `shutdown` does not wake a read that is already blocked.
    socket.set_read_timeout(Some(Duration::from_secs(2)))?;
    Ok((socket, peer))
}

// ANCHOR: shown
static STOP: AtomicBool = AtomicBool::new(false);

fn read(mut socket: TcpStream) {
    let result = socket.read(&mut [0; 64]);
    if STOP.load(SeqCst) {
        println!("read gave {result:?}: we were stopped");
    } else {
        println!("read gave {result:?}: the peer left");
    }
}

fn main() -> io::Result<()> {
    // Case 1: the peer leaves.
    let (socket, peer) = connected_pair()?;
    let reader = thread::spawn(|| read(socket));
    drop(peer);
    reader.join().unwrap();

    // Case 2: the peer stays, and we stop the reader.
    let (socket, _peer) = connected_pair()?;
    let same_socket = socket.try_clone()?;
    let reader = thread::spawn(|| read(socket));
    STOP.store(true, SeqCst); // First the flag,
    same_socket.shutdown(Shutdown::Both)?; // then the wake-up.
    reader.join().unwrap();
    Ok(())
}
// ANCHOR_END: shown
