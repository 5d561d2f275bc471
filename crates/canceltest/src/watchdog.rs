//! Wakes a run at intervals, so that it can notice that nothing else does.
//!
//! It uses a thread and real time. A timer on the virtual clock would fire at once beside a socket
//! or a child process, which is still going to answer.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::run::Run;

/// The patience is this many ticks. A run counts those that it gets to see, and does not read the
/// clock, so a crowded or suspended machine is not taken for a hang.
pub(crate) const TICKS: u32 = 20;

pub(crate) struct Watchdog {
    current: Arc<Mutex<Option<Run>>>,
    _stop_on_drop: mpsc::Sender<()>,
}

impl Watchdog {
    pub fn start(patience: Duration) -> Watchdog {
        let (stop, stopped) = mpsc::channel();
        let current = Arc::<Mutex<Option<Run>>>::default();
        let watched = current.clone();
        let test = thread::current().name().unwrap_or("a test").to_owned();
        thread::spawn(move || {
            while stopped.recv_timeout(patience / TICKS) == Err(RecvTimeoutError::Timeout) {
                let Some(run) = watched.lock().unwrap().clone() else {
                    continue;
                };
                let unseen = run.0.unseen_ticks.fetch_add(1, Relaxed);
                run.state().wake_supervisor();
                if unseen == 4 * TICKS {
                    // Not `eprintln!`, whose output is held back until the test ends.
                    let _ = writeln!(
                        io::stderr(),
                        "canceltest: {test} is blocking its thread. If that is a loop with no await \
                         or a deadlock on a lock of std's, it cannot be stopped."
                    );
                }
            }
        });
        Watchdog {
            current,
            _stop_on_drop: stop,
        }
    }

    pub fn watch(&self, run: Option<&Run>) {
        *self.current.lock().unwrap() = run.cloned();
    }
}
