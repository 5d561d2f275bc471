//! SIGTERM cancels a context, and a scope waits for the workers.

#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

#[path = "parts/supervisor.rs"]
mod supervisor;

use std::time::Duration;

use ctxtree::{Context, Error};
use supervisor::send;
use tokio::signal::unix::{SignalKind, signal};

async fn service() {
    // ANCHOR: shown
    let mut terminate = signal(SignalKind::terminate()).unwrap();
    let (ctx, guard) = Context::background().with_cancel();
    let mut workers = ctx.scope::<(), Error>(); // a task's result, and its error
    for _ in 0..2 {
        workers.spawn(|ctx| async move {
            println!("a worker stops: {}", ctx.done().await);
            Ok(())
        });
    }

    send("TERM");
    terminate.recv().await;
    guard.cancel();
    let (waiting, _guard) = ctx.without_cancel().with_timeout(Duration::from_secs(10));
    println!("all stopped: {}", waiting.run(workers).await.is_ok());
    // ANCHOR_END: shown
}

fn main() {
    supervisor::supervise(service());
}
