//! Records what each context of a tree asked for, what it got, and whether it took a timer.

use std::time::Duration;

use textbook::{CancelGuard, Context};
use tokio::runtime::Handle;
use tokio::time::Instant;

fn derive(parent: &Context, label: &str, millis: u64) -> (Context, CancelGuard) {
    let tasks = || Handle::current().metrics().num_alive_tasks();
    let (asked, before) = (Duration::from_millis(millis), tasks());
    let (child, guard) = parent.with_timeout(asked);
    let got = child.deadline().expect("it has a deadline") - Instant::now();
    let timer = match tasks() - before {
        0 => "no timer |",
        _ => "own timer | live",
    };
    println!("{label} | asked {asked:?}, got {got:?}, {timer}");
    (child, guard)
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (request, _guard) = derive(&Context::background(), "request", 4000);
    let (search, _guard) = derive(&request, "  search", 9000);
    let (_index, _guard) = derive(&search, "    index", 3000);
    let (cache, _guard) = derive(&request, "  cache", 1000);
    let (_connect, _guard) = derive(&cache, "    connect", 2000);
    let (render, _guard) = request.with_cancel();
    let got = render.deadline().expect("it has a deadline") - Instant::now();
    println!("  render | asked none, got {got:?}, no timer |");
}
