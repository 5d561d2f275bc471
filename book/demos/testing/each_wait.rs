//! Drops two versions of a rename at each of their waits.

#[path = "parts/drop_at.rs"]
mod drop_at;
#[path = "parts/rename.rs"]
mod rename;
#[path = "parts/runner.rs"]
mod runner;

use std::time::Duration;

use drop_at::drop_at;
use rename::rename;
use tokio::task::yield_now;
use tokio::time::sleep;

// ANCHOR: shown
async fn the_name_is_never_lost(function: impl AsyncFn(&mut Vec<&str>)) {
    for wait in 1.. {
        let mut names = vec!["old"];
        let output = drop_at(wait, function(&mut names)).await;
        if output.is_some() {
            // It finished, so every wait has been tried.
            assert_eq!(names, ["new"]);
            break;
        }
        let has_a_name = names == ["old"] || names == ["new"];
        assert!(has_a_name, "dropped at wait {wait}: {names:?}");
    }
}
// ANCHOR_END: shown

// ANCHOR: repaired
async fn repaired(names: &mut Vec<&str>) {
    sleep(Duration::from_secs(1)).await;
    yield_now().await;
    names.retain(|name| *name != "old");
    names.push("new");
    sleep(Duration::from_secs(1)).await;
}
// ANCHOR_END: repaired

fn main() {
    runner::run("rename", the_name_is_never_lost(rename));
    runner::run("repaired", the_name_is_never_lost(repaired));
}
