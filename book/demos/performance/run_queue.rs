//! Records what one thread does after a cancel that three tasks are waiting for.

use std::time::Duration;

use textbook::Context;
use tokio::time::sleep;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (batch, guard) = Context::background().with_cancel();
    for job in 1..=3 {
        let ctx = batch.clone();
        tokio::spawn(async move {
            ctx.done().await;
            println!("afterwards | task {job} | stops | done");
        });
    }
    sleep(Duration::from_secs(1)).await;

    guard.cancel();
    println!("the canceller | cancel | returns |");
    let check = tokio::spawn(async { println!("afterwards | health check | runs | live") });
    println!("the canceller | health check | is spawned |");
    check.await.unwrap();
}
