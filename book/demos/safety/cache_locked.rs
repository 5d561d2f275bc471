//! Keeps tokio's lock across the download, and changes the cache only after it.

use std::time::Duration;

use tokio::time::{sleep, timeout};

async fn download(name: &str) -> String {
    sleep(Duration::from_secs(2)).await;
    name.to_owned()
}

#[derive(Default)]
struct Cache {
    files: Vec<String>,
    /// The sum of the sizes of `files`.
    bytes: usize,
}

// ANCHOR: shown
async fn add_if_room(cache: &tokio::sync::Mutex<Cache>, name: &str, size: usize) {
    let mut cache = cache.lock().await;
    // 1. Read.
    if cache.bytes + size > 1000 {
        return;
    }
    // 2. Wait. Nothing has changed yet, so a cancel here does no harm.
    let file = download(name).await;
    // 3. Make all the changes, with no `.await` between them.
    cache.bytes += size;
    cache.files.push(file);
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for (limit, how) in [(1, "cancelled"), (3, "finished")] {
        let cache = tokio::sync::Mutex::default();
        let adding = add_if_room(&cache, "map.png", 500);
        let _ = timeout(Duration::from_secs(limit), adding).await;
        let Cache { files, bytes } = cache.into_inner();
        println!("{how}: {} files, {bytes} bytes", files.len());
    }
}
