//! The limit on open files, which child processes inherit.

use anyhow::{Context, Result, ensure};

use super::Point;

/// For calls to the REST API, connections that are closing, and the runtime.
const SPARE: usize = 1000;

/// Raises the soft limit as far as it goes, and fails if that is too low for `point`.
pub fn allow_open_files(point: &Point) -> Result<()> {
    // A connection to PostgreSQL may have a cancel request's beside it.
    let overhead = SPARE.min(200 + 2 * point.connections) + 2 * point.limits.pool;
    let needed = (point.connections + overhead) as u64;
    let limit = rlimit::increase_nofile_limit(u64::MAX);
    let limit = limit.context("cannot raise the limit on open files")?;
    ensure!(
        // Windows has no such limit.
        limit >= needed || !cfg!(unix),
        "this needs {needed} open files, and the hard limit is {limit}. Raise it for this shell with\n    \
         sudo prlimit --pid $$ --nofile={needed}\n\
         (that is for Linux; elsewhere, `ulimit -n {needed}` as root), or ask for fewer --connections"
    );
    Ok(())
}
