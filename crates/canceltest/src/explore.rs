//! Runs a test at every cut, round after round, until a run fails.

use std::env;
use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use crate::Options;
use crate::failure::{Failure, Problem, REPLAY_VARIABLE};
use crate::point::{Moment, Point, UNCUT};
use crate::round::Round;
use crate::run::{Run, Tracing};
use crate::runner::Runner;

/// A bug that needs `select!` to go one way in four is missed once in 10,000 times.
pub(crate) const REPEATS: usize = 32;
/// Unless the test asks for its repeats, no round begins after this long.
const REPEAT_TIME: Duration = Duration::from_secs(2);
const REPLAYS: usize = 1000;
const REPLAY_TIME: Duration = Duration::from_secs(10);

type Test<'a> = &'a mut dyn FnMut(&Runner, &Run) -> Result<(), Problem>;

#[track_caller]
pub(crate) fn explore(options: &Options, test: Test) {
    assert!(
        Handle::try_current().is_err(),
        "canceltest makes a new runtime for each run, so it cannot be called inside one. \
         Write `#[test] fn` in place of `#[tokio::test] async fn`, and move what the test \
         awaits into the closure. (Called at {}.)",
        Location::caller()
    );
    let mut explorer = Explorer {
        options: *options,
        runner: Runner::new(options),
        test,
    };
    let asked = env::var(REPLAY_VARIABLE).ok().filter(|it| !it.is_empty());
    let result = match options.replay.or(asked.as_deref()) {
        None => explorer.rounds(),
        Some(UNCUT) => explorer.replay(None),
        Some(name) => match Point::parse(name) {
            Some(point) => explorer.replay(Some(point)),
            None => panic!(
                "canceltest: `{name}` names no run. Copy a name such as `2-waiting` from a failure."
            ),
        },
    };
    if let Err(failure) = result {
        panic!(
            "{}",
            explorer.with_lines(failure).report(Location::caller())
        );
    }
}

struct Explorer<'a> {
    options: Options,
    runner: Runner,
    test: Test<'a>,
}

impl Explorer<'_> {
    fn rounds(&mut self) -> Result<(), Failure> {
        let mut round = Round::new(&self.options);
        round.tracing = Tracing::AtCut;
        let (mut surveyed_at, mut is_used) = (None, false);
        for passes in 0..self.options.repeats.unwrap_or(REPEATS) {
            let is_late = surveyed_at.is_some_and(|at: Instant| at.elapsed() > REPEAT_TIME);
            if is_late && self.options.repeats.is_none() {
                let odds = 0.5_f64.powi(passes as i32);
                eprintln!(
                    "canceltest: there was time for {passes} of {REPEATS} repeats. A bug that shows \
                     in half of all runs is missed with probability {odds:.1e}. \
                     `Options::repeats` asks for more."
                );
                break;
            }
            for run in &mut round {
                self.attempt(&run, passes)?;
                is_used |= run.state().calls > 0;
                surveyed_at.get_or_insert_with(Instant::now);
            }
            match self.options.endless {
                // Its survey may have had to wait out the patience.
                Some(_) => round.repeat(),
                None => round.restart(),
            }
        }
        match is_used {
            true => Ok(()),
            false => Err(Failure {
                problem: Problem::Unused,
                run: Run::new(self.options, None, Tracing::Off),
                passes: 0,
            }),
        }
    }

    fn replay(&mut self, point: Option<Point>) -> Result<(), Failure> {
        let passes = self.until_it_fails(point)?;
        eprintln!("canceltest: only one run was replayed. It passed {passes} times.");
        Ok(())
    }

    /// Returns how often it passed, if it never failed.
    fn until_it_fails(&mut self, point: Option<Point>) -> Result<usize, Failure> {
        let (began, mut passes) = (Instant::now(), 0);
        while passes < REPLAYS && began.elapsed() < REPLAY_TIME {
            self.attempt(&Run::new(self.options, point, Tracing::Always), passes)?;
            passes += 1;
        }
        Ok(passes)
    }

    fn attempt(&mut self, run: &Run, passes: usize) -> Result<(), Failure> {
        match (self.test)(&self.runner, run) {
            Ok(()) => Ok(()),
            Err(Problem::Hang { .. })
                if self.options.endless.is_some()
                    && run.cancelled().is_none()
                    && run.0.waits.load(Relaxed) > 0 =>
            {
                Ok(())
            }
            Err(problem) => Err(Failure {
                problem,
                run: run.clone(),
                passes,
            }),
        }
    }

    /// A run traces only the poll that it means to cut. If another matters, it has to run again.
    fn with_lines(&mut self, failure: Failure) -> Failure {
        let cancel = failure.run.state().cancel.clone();
        let lacks_lines = matches!(failure.problem, Problem::Hang { .. })
            || cancel.is_some_and(|it| it.wait.is_none() && it.moment != Moment::Unpolled);
        if !lacks_lines || failure.run.0.tracing == Tracing::Always {
            return failure;
        }
        match self.until_it_fails(failure.run.point()) {
            Ok(_) => failure,
            Err(again) => Failure {
                passes: failure.passes + again.passes,
                ..again
            },
        }
    }
}
