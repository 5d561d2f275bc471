//! The same loop, with one future for the whole line.

#[path = "parts/slow_client.rs"]
mod slow_client;

use std::pin::pin;
use std::time::Duration;

use tokio::io::AsyncBufReadExt;
use tokio::time::interval;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let mut client = slow_client::connect();
    let mut heartbeat = interval(Duration::from_secs(1));
    // ANCHOR: shown
    let mut line = String::new();
    let mut reading = pin!(client.read_line(&mut line));
    loop {
        tokio::select! {
            result = &mut reading => {
                result.unwrap();
                break;
            }
            _ = heartbeat.tick() => println!("ping"),
        }
    }
    println!("command {:?}", line.trim_end());
    // ANCHOR_END: shown
}
