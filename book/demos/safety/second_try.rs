//! When a query is slow, it sends a second one.

#[path = "parts/busy_table.rs"]
mod busy_table;

use std::pin::pin;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

// ANCHOR: shown
async fn query(table: &Mutex<()>, name: &str) -> String {
    let _locked = table.lock().await;
    format!("the {name} query answered")
}

async fn ask(table: &Mutex<()>) -> String {
    let mut first = pin!(query(table, "first"));
    tokio::select! {
        answer = &mut first => answer,
        () = sleep(Duration::from_secs(1)) => query(table, "second").await,
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let table = busy_table::locked_for_two_seconds();
    match timeout(Duration::from_secs(3600), ask(&table)).await {
        Ok(answer) => println!("{answer}"),
        Err(_) => println!("no answer in an hour"),
    }
}
// ANCHOR_END: shown
