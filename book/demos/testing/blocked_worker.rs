//! Watches a runtime from outside, to see whether its only worker is blocked.

use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::spawn_blocking;

fn runtime_with_one_worker() -> Runtime {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).build().unwrap()
}

// ANCHOR: shown
fn responds(runtime: &Handle, limit: Duration) -> bool {
    let (sender, receiver) = std::sync::mpsc::channel();
    runtime.spawn(async move { sender.send(()) });
    receiver.recv_timeout(limit).is_ok()
}
// ANCHOR_END: shown

fn slow_call() {
    std::thread::sleep(Duration::from_secs(3600));
}

// ANCHOR: tasks
async fn faulty() {
    slow_call(); // Blocks the worker.
}

async fn repaired() {
    spawn_blocking(slow_call).await.unwrap();
}
// ANCHOR_END: tasks

fn responds_beside(task: impl Future<Output = ()> + Send + 'static, limit: Duration) -> bool {
    let runtime = runtime_with_one_worker();
    runtime.spawn(task);
    let responded = responds(runtime.handle(), limit);
    runtime.shutdown_background(); // Does not wait for the slow call.
    responded
}

fn main() {
    // `faulty` fails with any limit. `repaired` gets enough for a busy machine.
    let (short, long) = (Duration::from_millis(200), Duration::from_secs(60));
    let responded = responds_beside(faulty(), short);
    println!("with `faulty`, the runtime responds: {responded}");
    let responded = responds_beside(repaired(), long);
    println!("with `repaired`, the runtime responds: {responded}");
}
