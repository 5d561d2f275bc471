//! Tests that need PostgreSQL and Redis installed are ignored. `.ci/gateway` runs them.
//!
//! Nothing here sleeps to win a race: a test waits for a witness, and limits are far away unless
//! it is about them.

#[cfg(unix)]
mod command;
#[cfg(unix)]
mod postgres;
mod recording;
#[cfg(unix)]
mod redis_server;
#[cfg(unix)]
mod relay;
mod rig;
mod service;
