//! Tests that need PostgreSQL, PgBouncer or Redis installed are ignored. `.ci/gateway` runs them,
//! and with `--soak` also the long ones, whose names begin with `soak_`.
//!
//! Nothing here sleeps to win a race: a test waits for a witness, and limits are far away unless
//! it is about them.

#[cfg(unix)]
mod command;
#[cfg(unix)]
mod pgbouncer;
#[cfg(unix)]
mod postgres;
mod recording;
#[cfg(unix)]
mod redis_server;
#[cfg(unix)]
mod relay;
mod rig;
mod service;
#[cfg(unix)]
mod storm;
#[cfg(unix)]
mod witness;
