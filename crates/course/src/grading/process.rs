//! Runs a program within limits, and leaves none of its processes behind.

use std::cell::RefCell;
use std::fmt;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use process_group::Group;

const OUTPUT_LIMIT_BYTES: u64 = 4 << 20;
const NAP: Duration = Duration::from_millis(1);

thread_local! {
    static STOP: RefCell<Stop> = RefCell::default();
}

/// Ends another thread's runs. A stopped run is an error, so it never becomes a verdict.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn of_this_thread() -> Stop {
        STOP.with_borrow(Stop::clone)
    }

    /// Makes every later [`run`] on the calling thread obey this.
    pub fn govern_this_thread(self) {
        STOP.set(self);
    }

    #[cfg(feature = "cli")]
    pub fn ask(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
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

pub fn run(mut command: Command, time_limit: Duration) -> Result<Finished> {
    // A file and not a pipe, which a stray grandchild could hold open.
    let mut log = tempfile::tempfile().context("cannot make a temporary file")?;
    command
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?)
        .env("RUST_BACKTRACE", "0");
    let mut group = Group::spawn(command)?;

    // Naps are counted, and the clock is not read, so that suspending the machine is harmless.
    let mut waited = Duration::ZERO;
    let ending = loop {
        ensure!(!STOP.with_borrow(Stop::is_asked), "the run was stopped");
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
