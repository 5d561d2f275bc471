// kit: streams
//! A download that is cancelled after three rows.

#[path = "parts/rows.rs"]
mod rows;
#[path = "parts/time.rs"]
mod time;

use std::io;

use axum::body::Body;
use axum::{Router, routing::get};
use futures::{StreamExt, stream};
use rows::rows;
use stream_fixtures::Client;
use time::{SECOND, cancelled_after};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

// ANCHOR: shown
fn export(stop: CancellationToken) -> Body {
    let state = (rows(), stop, 0);
    let body = stream::try_unfold(state, |(mut source, stop, count)| async move {
        let waited = tokio::select! {
            biased; // The cancel wins, even if a row is ready.
            () = stop.cancelled() => return Err(io::Error::other("cancelled")),
            waited = timeout(5 * SECOND, source.next()) => waited,
        };
        let Ok(item) = waited else {
            return Err(io::Error::other("no row came for 5 s"));
        };
        match item {
            Some(Ok(row)) => Ok(Some((row, (source, stop, count + 1)))),
            Some(Err(error)) => Err(error),
            None if count == 10 => Ok(None), // The proof: all ten rows have come.
            None => Err(io::Error::other("rows are missing")),
        }
    });
    Body::from_stream(body)
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let stop = cancelled_after(SECOND.mul_f64(3.5));
    let client = Client::of(Router::new().route("/", get(async || export(stop))));
    println!("{}", client.get("/").await);
}
