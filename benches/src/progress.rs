//! How far the run has got.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

pub struct Progress {
    done: AtomicUsize,
    total: usize,
    pub start: Instant,
}

impl Progress {
    pub fn new(total: usize) -> Progress {
        let (done, start) = (AtomicUsize::new(0), Instant::now());
        Progress { done, total, start }
    }

    /// On a terminal each step replaces the last. A log keeps them all.
    pub fn step(&self, what: &str) {
        let mut out = io::stdout().lock();
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        let seconds = self.start.elapsed().as_secs();
        let clock = format!("{}:{:02}", seconds / 60, seconds % 60);
        let end = if out.is_terminal() { '\r' } else { '\n' };
        let line = format!("[{done:3}/{} {clock}] {what}", self.total);
        // Progress that nobody reads is no reason to lose the results.
        _ = write!(out, "{}{line}{end}", Progress::eraser()).and_then(|()| out.flush());
    }

    /// What to print before anything else, since the last step may still be on the line.
    pub fn eraser() -> &'static str {
        if io::stdout().is_terminal() {
            "\x1b[K"
        } else {
            ""
        }
    }
}
