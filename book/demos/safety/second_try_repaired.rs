//! When a query is slow, it drops that query before it sends a second one.

#[path = "parts/busy_table.rs"]
mod busy_table;

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::timeout;

async fn query(table: &Mutex<()>, name: &str) -> String {
    let _locked = table.lock().await;
    format!("the {name} query answered")
}

// ANCHOR: shown
async fn ask(table: &Mutex<()>) -> String {
    let first = timeout(Duration::from_secs(1), query(table, "first")).await;
    // The first query has now answered, or it has been dropped.
    match first {
        Ok(answer) => answer,
        Err(_) => query(table, "second").await,
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let table = busy_table::locked_for_two_seconds();
    match timeout(Duration::from_secs(3600), ask(&table)).await {
        Ok(answer) => println!("{answer}"),
        Err(_) => println!("no answer in an hour"),
    }
}
