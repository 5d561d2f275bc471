//! Notices a run that has stopped moving.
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

/// Counting naps, not reading the clock, keeps a suspended machine from failing a test.
const NAPS: u32 = 20;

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
            let (mut last, mut quiet_naps) = (None::<(Run, usize)>, 0);
            while stopped.recv_timeout(patience / NAPS) == Err(RecvTimeoutError::Timeout) {
                let Some(run) = watched.lock().unwrap().clone() else {
                    continue;
                };
                let activity = run.0.activity.load(Relaxed);
                let is_same = |(was, at): (Run, _)| Arc::ptr_eq(&was.0, &run.0) && at == activity;
                let is_quiet = last.replace((run.clone(), activity)).is_some_and(is_same);
                quiet_naps = if is_quiet { quiet_naps + 1 } else { 0 };
                if quiet_naps == NAPS {
                    let mut state = run.state();
                    state.stalled_at = Some(activity);
                    state.wake_supervisor();
                } else if quiet_naps == 2 * NAPS {
                    // Not `eprintln!`, whose output is held back until the test ends.
                    let _ = writeln!(
                        io::stderr(),
                        "canceltest: {test} blocks its thread, in a loop with no await or on a \
                         lock of std's, so it cannot be stopped"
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
