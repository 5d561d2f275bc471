//! Lets a task play the other side, so that it waits on the paused clock too.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let (reply, replied) = oneshot::channel();
    tokio::spawn(async move {
        sleep(Duration::from_secs(20)).await;
        _ = reply.send(7);
    });
    match timeout(Duration::from_secs(3600), replied).await {
        Ok(_) => println!("got the reply"),
        Err(_) => println!("timed out"),
    }
    // ANCHOR_END: shown
}
