//! A request with two steps and a timeout, and a slow place to store its result.

use std::time::Duration;

use tokio::time::{sleep, timeout};

const SECOND: Duration = Duration::from_secs(1);

// ANCHOR: shown
pub async fn ask(shop: u32) -> String {
    let request = async {
        sleep(shop * SECOND).await; // Connects: 1 s for shop 1, and 3 s for shop 3.
        sleep(SECOND).await; // Sends the question, and waits for the reply.
    };
    match timeout(5 * SECOND, request).await {
        Ok(()) => format!("shop {shop} answered"),
        Err(_) => format!("shop {shop} timed out"),
    }
}

pub async fn store(_result: &str) {
    sleep(10 * SECOND).await; // A slow database.
}
// ANCHOR_END: shown
