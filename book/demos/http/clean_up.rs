//! A `CleanUp` runs when a request runs out of time, and when its client leaves.

#[path = "parts/stage.rs"]
mod stage;

use ctxtree::server::CleanUp;
use ctxtree::{Context, Error};
use stage::{Server, secs, wait};
use tokio::time::sleep;

async fn wait_for_confirmation() {
    sleep(secs(60)).await;
}

fn reserve_seat() {
    println!("  reserve_seat runs");
}

async fn release_seat(ctx: &Context) {
    println!(
        "  release_seat runs, with {:?} left",
        ctx.remaining().unwrap()
    );
}

// ANCHOR: shown
async fn book(ctx: Context) -> Result<(), Error> {
    reserve_seat();
    let release = CleanUp::new(&ctx, secs(2), async |fresh| release_seat(&fresh).await);
    ctx.run(wait_for_confirmation()).await?;
    release.dismiss(); // confirmed: keep the seat
    Ok(())
}
// ANCHOR_END: shown

fn main() {
    stage::run(async {
        let server = Server::of(book, secs(5));
        println!("The request runs out of time:");
        let _client = server.get("/").await;
        wait(secs(5)).await;
        println!("The client leaves:");
        server.get("/").await.leave().await;
    });
}
