//! The handler reads its upload before the slow call, so hyper sees the client leave.

#[path = "parts/stage.rs"]
mod stage;

use axum::body::{Body, to_bytes};
use axum::http::StatusCode;
use axum::response::Result;
use ctxtree::Context;
use stage::{Server, secs};
use tokio::time::sleep;

async fn check_quota() {
    sleep(secs(10)).await;
}

// ANCHOR: shown
async fn upload(ctx: Context, body: Body) -> Result<String> {
    // Fails if the context is done before the body has arrived.
    let read = ctx.run(to_bytes(body, 1 << 20)).await?;
    // Fails if the body was too long, or could not be read.
    let file = read.map_err(|_| StatusCode::BAD_REQUEST)?;
    ctx.run(check_quota()).await?;
    Ok(format!("stored {} bytes", file.len()))
}
// ANCHOR_END: shown

async fn scan_for_viruses() -> &'static str {
    sleep(secs(60)).await;
    "clean"
}

// ANCHOR: task
async fn scan(ctx: Context) -> Result<&'static str> {
    let task = tokio::spawn(async move { ctx.run(scan_for_viruses()).await });
    // Fails if the task panicked.
    let scanned = task.await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    // Fails if the context was done before the scan finished.
    let verdict = scanned?;
    Ok(verdict)
}
// ANCHOR_END: task

fn main() {
    stage::run(async {
        let server = Server::of(upload, secs(30));
        let small = server.post("/", &"x".repeat(100)).await;
        let large = server.post("/", &"x".repeat(32_000)).await;
        let (small, large) = (small.leave().await, large.leave().await);
        println!("noticed: small {small}, large {large}");

        let mut client = Server::of(scan, secs(2)).get("/").await;
        let (reply, took) = client.reply_within(secs(5)).await;
        assert_eq!((reply.status, took), (504, secs(2)));
    });
}
