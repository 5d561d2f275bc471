//! Two repairs of the cache, each cancelled during the download and then left to finish.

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

// ANCHOR: commit
async fn wait_first(cache: &std::sync::Mutex<Cache>, name: &str, size: usize) {
    let file = download(name).await;

    let mut cache = cache.lock().unwrap();
    cache.bytes += size;
    cache.files.push(file);
}
// ANCHOR_END: commit

// ANCHOR: undo
/// Bytes that are counted for a file that has not arrived yet.
struct Claim<'a> {
    cache: &'a std::sync::Mutex<Cache>,
    size: usize,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.cache.lock().unwrap().bytes -= self.size;
    }
}

async fn claim_first(cache: &std::sync::Mutex<Cache>, name: &str, size: usize) {
    cache.lock().unwrap().bytes += size;
    let mut claim = Claim { cache, size };
    let file = download(name).await;

    cache.lock().unwrap().files.push(file);
    claim.size = 0; // The file has arrived, so `drop` must subtract nothing.
}
// ANCHOR_END: undo

/// The files and bytes in a new cache, after a call of `add` that may take `limit` seconds.
async fn try_out(
    add: impl AsyncFn(&std::sync::Mutex<Cache>, &str, usize),
    limit: u64,
) -> (usize, usize) {
    let cache = std::sync::Mutex::default();
    let _ = timeout(Duration::from_secs(limit), add(&cache, "map.png", 500)).await;
    let Cache { files, bytes } = cache.into_inner().unwrap();
    (files.len(), bytes)
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for (limit, how) in [(1, "cancelled"), (3, "finished")] {
        let (files, bytes) = try_out(wait_first, limit).await;
        println!("{how}: {files} files, {bytes} bytes");
        assert_eq!(try_out(claim_first, limit).await, (files, bytes));
    }
}
