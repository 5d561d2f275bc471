//! What a test may choose.

use std::fmt::Debug;
use std::time::Duration;

use crate::explore::{REPEATS, explore};
use crate::failure::Problem;
use crate::run::{Run, Tracing};
use crate::{Clock, Cut};

/// How many uncancelled results a failure lists.
const RESULTS_SHOWN: usize = 3;

/// [`every_await`](crate::every_await) and [`cancel_safe`](crate::cancel_safe), with other
/// settings.
///
/// ```
/// use canceltest::Options;
///
/// Options::new().allow_tasks().repeats(100).every_await(async |cut| {
///     cut.run(async { tokio::spawn(tokio::task::yield_now()).await }).await;
/// });
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "call `every_await` or `cancel_safe` on it"]
pub struct Options {
    pub(crate) clock: Clock,
    pub(crate) repeats: Option<usize>,
    pub(crate) limit: usize,
    pub(crate) patience: Duration,
    pub(crate) endless: Option<usize>,
    pub(crate) allow_tasks: bool,
    pub(crate) allow_blocking_jobs: bool,
    pub(crate) grace: Duration,
    pub(crate) every_call: bool,
    pub(crate) before_first_poll: bool,
    pub(crate) replay: Option<&'static str>,
}

impl Default for Options {
    fn default() -> Self {
        Options::new()
    }
}

impl Options {
    /// The defaults.
    pub const fn new() -> Options {
        Options {
            clock: Clock::Virtual,
            repeats: None,
            limit: 10_000,
            patience: Duration::from_secs(3),
            endless: None,
            allow_tasks: false,
            allow_blocking_jobs: false,
            grace: Duration::from_millis(500),
            every_call: false,
            before_first_poll: false,
            replay: None,
        }
    }

    /// How time passes. The default is [`Clock::Virtual`].
    pub const fn clock(mut self, clock: Clock) -> Self {
        self.clock = clock;
        self
    }

    /// Runs each cut this many times, however long that takes, since `select!` chooses at random.
    /// A bug that shows in a share `p` of runs is missed with probability `(1 - p)^repeats`.
    ///
    /// The default is 32, but then no repeat begins after 2 s.
    ///
    /// # Panics
    ///
    /// If `repeats` is 0.
    #[track_caller]
    pub const fn repeats(mut self, repeats: usize) -> Self {
        assert!(repeats > 0, "canceltest: 0 repeats would test nothing");
        self.repeats = Some(repeats);
        self
    }

    /// Fails, before it cuts anything, if the future passes more awaits than this. The default is
    /// 10,000. The time of a test grows with the square of its awaits.
    pub const fn limit(mut self, awaits: usize) -> Self {
        self.limit = awaits;
        self
    }

    /// A run hangs if nothing wakes the test or its futures for this long, in real time. The
    /// default is 3 s.
    ///
    /// # Panics
    ///
    /// If `patience` is zero.
    #[track_caller]
    pub const fn patience(mut self, patience: Duration) -> Self {
        assert!(
            !patience.is_zero(),
            "canceltest: with no patience, any wait is a hang"
        );
        self.patience = patience;
        self
    }

    /// For a future that ends only when it is cancelled, such as a server's loop. It is cut at the
    /// awaits up to its wait number `waits`, and there is no uncancelled run.
    ///
    /// If it waits for ever before that, that is its last wait, and no hang. Finding this out
    /// takes the [`patience`](Self::patience), once.
    ///
    /// ```
    /// use std::time::Duration;
    /// use tokio::time::sleep;
    ///
    /// canceltest::Options::new().endless(5).every_await(async |cut| {
    ///     let mut beats = 0;
    ///     cut.run(async {
    ///         loop {
    ///             beats += 1;
    ///             sleep(Duration::from_secs(1)).await;
    ///         }
    ///     })
    ///     .await;
    ///     assert!(beats <= 5);
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// If `waits` is 0.
    #[track_caller]
    pub const fn endless(mut self, waits: usize) -> Self {
        assert!(waits > 0, "canceltest: the first wait is number 1");
        self.endless = Some(waits);
        self
    }

    /// Lets a cancelled future leave tasks running, such as one that finishes a write, or drives
    /// a connection.
    ///
    /// Otherwise, each task that the future spawned must end once it has had its turn, before the
    /// clock moves. A task that is aborted does, and so does one that waits for a token.
    pub const fn allow_tasks(mut self) -> Self {
        self.allow_tasks = true;
        self
    }

    /// Lets a cancelled future leave `spawn_blocking` jobs running, and does not wait for them.
    pub const fn allow_blocking_jobs(mut self) -> Self {
        self.allow_blocking_jobs = true;
        self
    }

    /// How long a cancelled future's `spawn_blocking` jobs get to end, in real time. The default
    /// is 500 ms.
    pub const fn grace(mut self, grace: Duration) -> Self {
        self.grace = grace;
        self
    }

    /// Cancels every future that a run gives to its [`Cut`], each at the same point of its own.
    /// That finds a bug in the code that recovers from the cancel before.
    pub const fn every_call(mut self) -> Self {
        self.every_call = true;
        self
    }

    /// Also cancels the future before its first poll, as a `select!` does whose other branch is
    /// ready. That finds work that is done when the future is made, and undone only inside it.
    pub const fn before_first_poll(mut self) -> Self {
        self.before_first_poll = true;
        self
    }

    /// Makes only the run that a failure named, such as `"2-waiting"`, until it fails: up to
    /// 1,000 times, or for 10 s. The environment variable `CANCELTEST_REPLAY` does the same.
    pub const fn replay(mut self, run: &'static str) -> Self {
        self.replay = Some(run);
        self
    }

    /// [`every_await`](crate::every_await), with these options.
    #[track_caller]
    pub fn every_await(self, mut test: impl AsyncFnMut(&Cut)) {
        explore(&self, &mut |runner, run| runner.run(run, test(&run.cut())));
    }

    /// [`cancel_safe`](crate::cancel_safe), with these options.
    #[track_caller]
    pub fn cancel_safe<T: PartialEq + Debug>(self, mut test: impl AsyncFnMut(&Cut) -> T) {
        let mut uncancelled = Vec::new();
        explore(&self, &mut |runner, run| {
            let got = runner.run(run, test(&run.cut()))?;
            // It is there to find leaks. Its other order of tasks may rightly give another result.
            if run.starts_late() {
                return Ok(());
            }
            if run.cancelled().is_none() {
                add_new(&mut uncancelled, got);
                return Ok(());
            }
            // Chance may give an uncancelled run several results.
            for _ in 0..REPEATS {
                if uncancelled.contains(&got) {
                    break;
                }
                let uncut = Run::new(self, None, Tracing::Off);
                add_new(&mut uncancelled, runner.run(&uncut, test(&uncut.cut()))?);
            }
            if uncancelled.contains(&got) {
                return Ok(());
            }
            let shown = uncancelled.iter().take(RESULTS_SHOWN);
            Err(Problem::Differs {
                got: format!("{got:?}"),
                uncancelled: shown.map(|result| format!("{result:?}")).collect(),
            })
        });
    }
}

fn add_new<T: PartialEq>(results: &mut Vec<T>, result: T) {
    if !results.contains(&result) {
        results.push(result);
    }
}
