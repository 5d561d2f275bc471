// kit: streams
//! An export that ends normally only if its query succeeded.

#[path = "parts/export.rs"]
mod export;

use std::io;

use axum::body::Body;
use axum::{Router, routing::get};
use export::query;
use futures::stream;
use stream_fixtures::Client;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

// ANCHOR: shown
async fn export() -> Body {
    let (sender, receiver) = mpsc::channel(8);
    let task = AbortOnDropHandle::new(tokio::spawn(query(sender)));
    let body = stream::try_unfold((receiver, task), |(mut receiver, task)| async move {
        match receiver.recv().await {
            Some(row) => io::Result::Ok(Some((row, (receiver, task)))),
            None => {
                // Fails if the task panicked. `?` makes its `JoinError` an `io::Error`.
                let result = task.await?;
                // Fails if `query` returned an error.
                result?;
                Ok(None)
            }
        }
    });
    Body::from_stream(body)
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let client = Client::of(Router::new().route("/", get(export)));
    println!("{}", client.get("/").await);
}
