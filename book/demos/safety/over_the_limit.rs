//! Five clients in turn start a password hash, and leave as soon as it has begun.

#[path = "parts/impatient_clients.rs"]
mod impatient_clients;

use std::sync::Arc;

use impatient_clients::{count_hashes, hash_password};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

// ANCHOR: shown
async fn log_in(limit: Arc<Semaphore>) {
    let _permit = limit.acquire().await.unwrap();
    let hashing = spawn_blocking(|| {
        hash_password(); // Slow.
    });
    hashing.await.unwrap();
}
// ANCHOR_END: shown

fn main() {
    count_hashes(log_in);
}
