//! Listeners that are made first, and kept, miss nothing.

#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

#[path = "parts/supervisor.rs"]
mod supervisor;

use supervisor::send;
use tokio::signal::unix::{SignalKind, signal};

async fn service() {
    // ANCHOR: shown
    let mut terminate = signal(SignalKind::terminate()).unwrap();
    let mut interrupt = signal(SignalKind::interrupt()).unwrap();
    send("TERM"); // while the service is still starting

    tokio::select! {
        _ = terminate.recv() => println!("shutting down after SIGTERM"),
        _ = interrupt.recv() => println!("shutting down after Ctrl-C"),
    }
    // ANCHOR_END: shown

    // ANCHOR: second
    send("INT"); // the user presses Ctrl-C
    tokio::select! {
        () = finish_work() => println!("all work is finished"),
        _ = terminate.recv() => println!("SIGTERM: not waiting for the work"),
        _ = interrupt.recv() => println!("Ctrl-C: not waiting for the work"),
    }
    // ANCHOR_END: second
}

async fn finish_work() {
    std::future::pending().await
}

fn main() {
    supervisor::supervise(service());
}
