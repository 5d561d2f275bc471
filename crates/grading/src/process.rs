//! Runs a program within limits, and leaves none of its processes behind.

use std::fmt;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use process_group::Group;

const OUTPUT_LIMIT_BYTES: u64 = 4 << 20;
const NAP: Duration = Duration::from_millis(1);

/// Ends the runs that were given a clone of it. A stopped run is an error, never a verdict.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn ask(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn heed(&self) -> Result<()> {
        ensure!(!self.0.load(Ordering::Relaxed), "the run was stopped");
        Ok(())
    }
}

pub struct Finished {
    pub ending: Ending,
    /// Standard output and error, as they were interleaved.
    pub output: String,
}

pub enum Ending {
    Exited(ExitStatus),
    /// It printed more than 4 MiB.
    Flooded,
    TimedOut,
}

impl Ending {
    pub fn is_success(&self) -> bool {
        matches!(self, Ending::Exited(status) if status.success())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => status.fmt(f),
            Ending::Flooded => f.write_str("it printed more than 4 MiB"),
            Ending::TimedOut => f.write_str("it ran out of time"),
        }
    }
}

/// `scratch` is the program's temporary folder, so that only one disk has to have room.
pub fn run(
    mut command: Command,
    time_limit: Duration,
    scratch: &Path,
    stop: &Stop,
) -> Result<Finished> {
    // A file and not a pipe, which a stray grandchild could hold open.
    let mut log = tempfile::tempfile_in(scratch)
        .with_context(|| format!("cannot write in {}", scratch.display()))?;
    command
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?)
        .envs(["TMPDIR", "TMP"].map(|name| (name, scratch)))
        .env("RUST_BACKTRACE", "0");
    let mut group = Group::spawn(command)?;

    // Naps are counted, and the clock is not read, so that suspending the machine is harmless.
    let mut waited = Duration::ZERO;
    let ending = loop {
        stop.heed()?;
        let status = group.try_wait()?;
        if log.metadata()?.len() > OUTPUT_LIMIT_BYTES {
            break Ending::Flooded;
        } else if let Some(status) = status {
            break Ending::Exited(status);
        } else if waited >= time_limit {
            break Ending::TimedOut;
        }
        thread::sleep(NAP);
        waited += NAP;
    };
    drop(group);

    let mut output = Vec::new();
    log.rewind()?;
    log.take(OUTPUT_LIMIT_BYTES).read_to_end(&mut output)?;
    Ok(Finished {
        ending,
        output: String::from_utf8_lossy(&output).into_owned(),
    })
}
