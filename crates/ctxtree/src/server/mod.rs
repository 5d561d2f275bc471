//! A context for each HTTP request. Needs the feature `tower`.
//!
//! [`ContextLayer`] puts a [`Context`](crate::Context) in each request's
//! extensions. With the feature `axum`, a handler takes it as an argument.
//! [`RequestEnd`] lists what ends it.
//!
//! # When the context ends
//!
//! The handler has a short *wind-down*, 750 ms by default, in which to notice and give
//! its own answer. After that the layer drops it, and answers 504 for a deadline or 503
//! for a cancel. A gRPC request gets `DEADLINE_EXCEEDED` or `UNAVAILABLE`. A body that
//! is still streaming then fails, so the client never takes a part for the whole.
//!
//! The layer cannot stop a task that the handler spawned, or code that blocks its
//! thread. Put what must happen however the handler ends in a [`CleanUp`].
//!
//! A client that stops reading keeps the server from polling the body at all. Only
//! `Shutdown::serve`, with the feature `serve`, can end such a request, since it owns the
//! connection.
//!
//! The layer needs a tokio runtime with timers enabled.
//!
//! # What counts as a disconnect
//!
//! The layer learns of a disconnect when the server drops the handler's future or
//! the response's body. hyper does so when an HTTP/2 stream is reset or its
//! connection closes, and when it reads the end of an HTTP/1.1 connection.
//!
//! Over HTTP/1.1 it does not read, and so notices nothing, while part of the
//! request's body is unread, after the handler has dropped a body that had not all
//! arrived, while a pipelined request is waiting, or with `half_close` on. No server
//! notices a peer that vanishes without closing, unless it sends keep-alive probes.
//! The time limit covers all of these.
//!
//! A client that leaves while the handler is waiting for more of the body makes that
//! read fail. The handler is not dropped and its context stays live, so return when a
//! read fails.
//!
//! # Examples
//!
//! ```
//! # #[cfg(feature = "axum")] {
//! use axum::{Router, routing::get};
//! use ctxtree::{Context, server::ContextLayer};
//! use std::time::Duration;
//!
//! async fn report(ctx: Context) -> Result<&'static str, ctxtree::Error> {
//!     ctx.run(tokio::time::sleep(Duration::from_secs(1))).await?;
//!     Ok("ready")
//! }
//!
//! let app: Router = Router::new()
//!     .route("/report", get(report))
//!     .layer(ContextLayer::new(Duration::from_secs(30)));
//! # }
//! ```

mod answer;
mod body;
mod clean_up;
mod count;
mod cutoff;
mod end;
#[cfg(feature = "axum")]
mod extract;
mod layer;
mod report;
mod request;
mod response;
#[cfg(feature = "serve")]
mod serve;
mod shutdown;
#[cfg(feature = "serve")]
mod tasks;

pub use body::{EndsCleanly, ResponseBody};
pub use clean_up::CleanUp;
pub use end::RequestEnd;
#[cfg(feature = "axum")]
pub use extract::MissingLayer;
pub use layer::{ContextLayer, ContextService};
pub use response::ResponseFuture;
#[cfg(feature = "serve")]
pub use serve::Stopped;
pub use shutdown::{Shutdown, draining};

#[cfg(any(feature = "axum", feature = "tonic"))]
pub(crate) const NO_LAYER: &str =
    "the request has no context: wrap this route in ctxtree::server::ContextLayer";

#[cfg(any(feature = "axum", feature = "tonic"))]
impl crate::Cause {
    /// Its text, unless that would name a file of the server's.
    pub(crate) fn for_a_client(&self) -> String {
        match self.source() {
            Some(given) => given.to_string(),
            None => self.kind().to_string(),
        }
    }
}
