//! A streamed response that stops when its context ends.

#[path = "parts/rows.rs"]
mod rows;
#[path = "parts/stage.rs"]
mod stage;

use axum::body::Body;
use ctxtree::Context;
use futures::StreamExt;
use rows::{describe, rows};
use stage::{Server, millis, secs, wait};

// ANCHOR: shown
async fn export(ctx: Context) -> Body {
    let (limited, _guard) = ctx.with_timeout(millis(4500));
    Body::from_stream(rows().take(10).take_until(limited.done_owned()))
}
// ANCHOR_END: shown

fn main() {
    stage::run(async {
        let mut client = Server::of(export, secs(30)).get("/").await;
        wait(secs(11)).await;
        describe(client.reply());
    });
}
