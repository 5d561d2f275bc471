//! Watches a runtime from outside, to see whether its only worker is blocked.

use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::task::spawn_blocking;

fn runtime_with_one_worker() -> Runtime {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).build().unwrap()
}

// ANCHOR: shown
fn responds(runtime: &Runtime, limit: Duration) -> bool {
    let (sender, receiver) = std::sync::mpsc::channel();
    runtime.spawn(async move { sender.send(()) });
    receiver.recv_timeout(limit).is_ok()
}
// ANCHOR_END: shown

fn slow_call() {
    std::thread::sleep(Duration::from_secs(3600));
}

fn main() {
    // The faulty runtime fails with any limit. The repaired one gets enough for a busy machine.
    let (short_limit, long_limit) = (Duration::from_millis(200), Duration::from_secs(60));
    // ANCHOR: runtimes
    let faulty = runtime_with_one_worker();
    faulty.spawn(async { slow_call() });
    println!("faulty responds: {}", responds(&faulty, short_limit));

    let repaired = runtime_with_one_worker();
    repaired.spawn(async { spawn_blocking(slow_call).await });
    println!("repaired responds: {}", responds(&repaired, long_limit));
    // ANCHOR_END: runtimes

    // Exits without waiting for the slow calls.
    faulty.shutdown_background();
    repaired.shutdown_background();
}
