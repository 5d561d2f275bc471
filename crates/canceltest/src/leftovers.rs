//! Finds the tasks and blocking jobs that a cancelled future left running.
//!
//! Stable tokio only counts them. Those that start while the future is polled or dropped are its
//! own. Any that ends may have been one of those, and is taken to be, so that a test's own tasks
//! are not blamed on the future.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Handle, RuntimeMetrics};
use tokio::task::yield_now;

use crate::Clock;
use crate::failure::Problem;
use crate::run::Run;

/// How many turns the other tasks get, with none ending, before the rest count as running.
pub(crate) const QUIET_TURNS: usize = 100;
/// The most that a future waits, before it starts, for the threads of finished jobs to exit.
const EXIT_TIME: Duration = Duration::from_millis(20);
const NAP: Duration = Duration::from_micros(200);

/// The blocking pool's threads, each of which lives as long as it has a job.
#[derive(Debug, Default)]
pub(crate) struct Threads {
    started: AtomicUsize,
    stopped: AtomicUsize,
    /// How many had started when they were last given time to exit.
    waited_for: AtomicUsize,
}

impl Threads {
    pub fn count_in(self: &Arc<Self>, builder: &mut Builder) {
        let (starts, stops) = (self.clone(), self.clone());
        builder
            .thread_keep_alive(Duration::ZERO)
            // The one hook that runs inside `spawn_blocking`, and so during the future's poll.
            .thread_name_fn(move || format!("blocking-{}", starts.started.fetch_add(1, SeqCst)))
            .on_thread_stop(move || _ = stops.stopped.fetch_add(1, SeqCst));
    }

    /// The thread of a job that the test has just awaited, such as one of `tokio::fs`, is still
    /// there. It would take the future's job, or be counted as that job's end.
    fn let_exit(&self, staying: usize) {
        let started = self.started.load(SeqCst);
        if self.waited_for.swap(started, SeqCst) == started {
            return;
        }
        let began = Instant::now();
        while self.stopped.load(SeqCst) + staying < started && began.elapsed() < EXIT_TIME {
            thread::sleep(NAP);
        }
    }
}

pub(crate) struct Leftovers {
    run: Run,
    metrics: RuntimeMetrics,
    tasks: usize,
    jobs: usize,
    /// The totals at the last look.
    alive: usize,
    started: usize,
    stopped: usize,
}

impl Leftovers {
    pub fn new(run: &Run) -> Leftovers {
        let holds_the_clock = run.0.options.clock == Clock::Frozen;
        run.0.threads.let_exit(holds_the_clock.into());
        Leftovers {
            run: run.clone(),
            metrics: Handle::current().metrics(),
            tasks: 0,
            jobs: 0,
            alive: 0,
            started: 0,
            stopped: 0,
        }
    }

    /// Takes in what other code has done since the last look.
    pub fn before_future(&mut self) {
        let (alive, threads) = (self.metrics.num_alive_tasks(), &self.run.0.threads);
        let stopped = threads.stopped.load(SeqCst);
        self.tasks = self.tasks.saturating_sub(self.alive.saturating_sub(alive));
        self.jobs = self.jobs.saturating_sub(stopped - self.stopped);
        (self.alive, self.started, self.stopped) = (alive, threads.started.load(SeqCst), stopped);
    }

    /// Takes in what the future has started since the last look.
    pub fn after_future(&mut self) {
        let alive = self.metrics.num_alive_tasks();
        let started = self.run.0.threads.started.load(SeqCst);
        self.tasks += alive.saturating_sub(self.alive);
        self.jobs += started - self.started;
        (self.alive, self.started) = (alive, started);
    }

    pub fn has_tasks_beside_others(&self) -> bool {
        0 < self.tasks && self.tasks < self.alive
    }

    /// Gives what the future started the chance to end. Virtual time does not move meanwhile.
    pub async fn find(&mut self) -> Option<Problem> {
        let options = self.run.0.options;
        let began = Instant::now();
        while !options.allow_blocking_jobs && self.jobs > 0 {
            if began.elapsed() > options.grace {
                return Some(Problem::BlockingJobs(self.jobs));
            }
            thread::sleep(NAP);
            self.let_others_run().await;
        }
        let mut quiet_turns = 0;
        while !options.allow_tasks && self.tasks > 0 {
            if quiet_turns == QUIET_TURNS {
                return Some(Problem::Tasks(self.tasks));
            }
            let before = self.tasks;
            self.let_others_run().await;
            quiet_turns = if self.tasks < before {
                0
            } else {
                quiet_turns + 1
            };
        }
        None
    }

    async fn let_others_run(&mut self) {
        yield_now().await;
        self.run.0.activity.fetch_add(1, Relaxed);
        self.before_future();
    }
}
