//! What does a task still hold just after it has been aborted?

use std::future::pending;
use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::task::JoinSet;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let pool = Arc::new(Semaphore::new(3));
    let mut tasks = JoinSet::new();
    for _ in 0..3 {
        let connection = pool.clone().acquire_owned().await.unwrap();
        tasks.spawn(async move {
            let _connection = connection; // The task owns the permit.
            pending::<()>().await;
        });
    }

    tasks.abort_all();
    let before = pool.available_permits();
    tasks.shutdown().await;
    let after = pool.available_permits();
    println!("free: {before}, then {after}");
    // ANCHOR_END: shown
}
