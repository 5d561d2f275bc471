//! Records the pauses of a loop that waits 10 s for an export, with three ways to pause.

use std::time::Duration;

use textbook::Context;
use tokio::time::{Instant, sleep};

#[derive(Clone, Copy, PartialEq)]
enum Pause {
    Plain,
    Watching,
    Planning,
}

async fn record(lane: &str, manner: Pause) {
    let start = Instant::now();
    let now = || start.elapsed().as_millis();
    let deadline = start + Duration::from_secs(10);
    let (ctx, _guard) = Context::background().with_deadline(deadline);
    let mut pause = Duration::from_secs(1);
    while !ctx.is_done() {
        let from = now();
        match manner {
            Pause::Planning if Instant::now() + pause >= deadline => return,
            Pause::Plain => sleep(pause).await,
            Pause::Watching | Pause::Planning => ctx.run(sleep(pause)).await.unwrap_or(()),
        }
        let note = if ctx.is_done() {
            "wasted | bad".to_owned()
        } else {
            format!("{pause:?} | live")
        };
        println!("{lane} | {from} | {} | {note}", now());
        pause *= 2;
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    record("plain sleep", Pause::Plain).await;
    record("ctx.run", Pause::Watching).await;
    record("skips pause", Pause::Planning).await;
}
