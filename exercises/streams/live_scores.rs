//! `serve` adds the route `/scores` to `app`. It sends the scores of a match as server-sent events.
//! While one browser has that page open, the server cannot shut down.
//!
//! Repair it, so that:
//! - until `signal` finishes, each client of `/scores` is sent every score. A client's stream of
//!   scores is dropped when that client leaves;
//! - when `signal` finishes, each of those responses takes no further score, sends one last event
//!   whose data is `bye`, and ends normally. So does the response to a request that was still
//!   arriving at that moment;
//! - requests to the other routes of `app` are left to finish;
//! - after `signal`, it returns as soon as the last response has been sent, and at the latest when
//!   `grace` has passed.
//!
//! `server.run(app, signal)` is `axum::serve(listener, app).with_graceful_shutdown(signal)`, on
//! connections in memory. `scores.subscribe()` returns a stream of `String`s that never ends.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::response::sse::{Event, Sse};
use axum::routing::get;
use futures::StreamExt;
use stream_fixtures::{Scores, Server};

#[allow(unused_variables, reason = "nothing uses `grace` yet")]
pub async fn serve(
    server: Server,
    app: Router,
    scores: Scores,
    signal: impl Future<Output = ()> + Send + 'static,
    grace: Duration,
) {
    let feed = async move || Sse::new(scores.subscribe().map(event));
    server.run(app.route("/scores", get(feed)), signal).await;
}

fn event(data: String) -> Result<Event, Infallible> {
    Ok(Event::default().data(data))
}
