//! A rename that takes the old name away before it adds the new one.

use std::time::Duration;

use tokio::task::yield_now;
use tokio::time::sleep;

// ANCHOR: shown
pub async fn rename(names: &mut Vec<&str>) {
    sleep(Duration::from_secs(1)).await; // Asks for permission.
    names.retain(|name| *name != "old");
    yield_now().await; // Stands for writing to a log.
    names.push("new");
    sleep(Duration::from_secs(1)).await; // Tells the user.
}
// ANCHOR_END: shown
