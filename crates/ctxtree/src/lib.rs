#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod after_done;
mod alarm;
#[cfg(feature = "stream")]
mod bounded;
mod cause;
#[cfg(feature = "tower")]
pub mod client;
mod context;
mod debug;
mod done;
mod ending;
mod error;
#[cfg(feature = "tower")]
mod grpc;
pub mod grpc_timeout;
mod guard;
mod listener;
#[cfg(all(test, ctxtree_loom))]
mod races;
mod registry;
mod run;
mod scope;
#[cfg(feature = "tower")]
pub mod server;
mod spares;
#[cfg(feature = "tonic")]
mod status;
mod sync;
#[cfg(feature = "tokio-util")]
mod token;
mod tree;
mod up;
mod values;
mod wait;
mod waiter;
#[cfg(feature = "stream")]
mod watch;

pub use after_done::AfterDone;
#[cfg(feature = "stream")]
pub use bounded::Bounded;
pub use cause::Cause;
pub use context::Context;
pub use done::Done;
pub use error::Error;
pub use guard::CancelGuard;
pub use run::{Run, RunWithCause};
pub use scope::Scope;
