//! The permit moves into the closure, so it lasts as long as the hash does.

#[path = "parts/impatient_clients.rs"]
mod impatient_clients;

use std::sync::Arc;

use impatient_clients::{count_hashes, hash_password};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

// ANCHOR: shown
async fn log_in(limit: Arc<Semaphore>) {
    let permit = limit.acquire_owned().await.unwrap();
    let hashing = spawn_blocking(move || {
        hash_password(); // Slow.
        drop(permit);
    });
    hashing.await.unwrap();
}
// ANCHOR_END: shown

fn main() {
    count_hashes(log_in);
}
