//! Outgoing calls under a context. Needs the feature `tower`.
//!
//! A call made through [`ClientLayer`], or through `send` for reqwest:
//!
//! - is not sent if the context is done;
//! - tells the other side how long it has, in `grpc-timeout`, unless the request has a
//!   shorter one already;
//! - fails when the context ends, whether it is waiting for the response or for its body;
//! - turns a 504 into [`Error::DeadlineExceeded`](crate::Error::DeadlineExceeded).
//!
//! [`Error::find`](crate::Error::find) recognises each of these errors. With the feature
//! `tonic`, a gRPC call gives them as a `Status` with the matching code.
//!
//! # Examples
//!
//! ```
//! use ctxtree::{Context, client::ClientService};
//! use tonic::transport::Channel;
//! # use tonic::client::Grpc as StockClient;
//!
//! fn stock(ctx: &Context, channel: &Channel) -> StockClient<ClientService<Channel>> {
//!     StockClient::new(ClientService::new(ctx, channel.clone()))
//! }
//! ```

mod call;
mod error;
mod layer;
#[cfg(feature = "reqwest")]
mod send;

pub use call::{ReplyBody, ReplyFuture};
pub use error::CallError;
pub use layer::{ClientLayer, ClientService};
#[cfg(feature = "reqwest")]
pub use send::send;
