//! Carries out one run, on a runtime of its own, and says what went wrong.

use std::any::Any;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use tokio::runtime::Builder;

use crate::Options;
use crate::clock::block_on;
use crate::failure::Problem;
use crate::run::{Run, Tracing};
use crate::spy::PollFn;
use crate::task::Task;
use crate::trace::Trace;
use crate::watchdog::{TICKS, Watchdog};

/// The test's own waits are not cut, so it may have this many times the limit.
const TEST_ALLOWANCE: usize = 10;

pub(crate) struct Runner(Watchdog);

impl Runner {
    pub fn new(options: &Options) -> Runner {
        Runner(Watchdog::start(options.patience))
    }

    pub fn run<T>(&self, run: &Run, test: impl Future<Output = T>) -> Result<T, Problem> {
        let mut output = None;
        self.run_boxed(run, Box::pin(async { output = Some(test.await) }))?;
        Ok(output.expect("a run with no problem has finished"))
    }

    /// It owns the test, so that one that is given up is dropped inside its runtime.
    fn run_boxed(
        &self,
        run: &Run,
        test: Pin<Box<dyn Future<Output = ()> + '_>>,
    ) -> Result<(), Problem> {
        let mut builder = Builder::new_current_thread();
        run.0.threads.count_in(builder.enable_all());
        let mut result = Ok(());
        self.0.watch(Some(run));
        let supervised = async { result = supervise(run, test).await };
        block_on(&mut builder, run.0.options.clock, pin!(supervised));
        self.0.watch(None);
        result?;
        let mut state = run.state();
        if state.awaits > run.0.options.limit {
            return Err(Problem::TooManyAwaits(state.awaits));
        }
        state.leftovers.take().map_or(Ok(()), Err)
    }
}

async fn supervise(
    run: &Run,
    mut test: Pin<Box<dyn Future<Output = ()> + '_>>,
) -> Result<(), Problem> {
    let mut supervisor = Supervisor::new(run);
    let result = poll_fn(|cx| supervisor.poll(cx, &mut |cx| test.as_mut().poll(cx))).await;
    // A destructor that panics in a test that was given up says less than the reason for that.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(test)));
    result
}

struct Supervisor<'a> {
    run: &'a Run,
    task: Task,
    polls: usize,
    most_polls: usize,
    activity: usize,
    quiet_ticks: u32,
}

impl Supervisor<'_> {
    fn new(run: &Run) -> Supervisor<'_> {
        let limit = run.0.options.limit.max(Options::new().limit);
        Supervisor {
            run,
            task: Task::default(),
            polls: 0,
            most_polls: limit.saturating_mul(TEST_ALLOWANCE),
            activity: 0,
            quiet_ticks: 0,
        }
    }

    fn poll(&mut self, cx: &mut Context, test: PollFn) -> Poll<Result<(), Problem>> {
        let run = self.run;
        if self.polls == 0 {
            run.state().supervisor = Some(cx.waker().clone());
        }
        let is_due = self.task.is_due(cx);
        if is_due {
            run.0.activity.fetch_add(1, Relaxed);
        }
        let has_ticked = run.0.unseen_ticks.swap(0, Relaxed) > 0;
        if has_ticked {
            self.count_tick();
        }
        if has_ticked || !is_due || self.polls > self.most_polls {
            self.check()?;
        }
        if !is_due {
            return Poll::Pending;
        }
        let is_traced = run.0.tracing == Tracing::Always || self.polls == self.most_polls;
        self.polls += 1;
        let mut traced = |cx: &mut Context| {
            if !is_traced {
                return test(cx);
            }
            let (poll, trace) = Trace::capture(cx, test);
            run.state().test_waits = trace;
            poll
        };
        let poll = catch_unwind(AssertUnwindSafe(|| self.task.poll(&mut traced)));
        poll.map_err(panicked)?.map(Ok)
    }

    fn count_tick(&mut self) {
        let activity = self.run.0.activity.load(Relaxed);
        let is_quiet = activity == self.activity;
        self.quiet_ticks = if is_quiet { self.quiet_ticks + 1 } else { 0 };
        self.activity = activity;
    }

    fn check(&self) -> Result<(), Problem> {
        let state = self.run.state();
        let is_endless = state.overran || self.polls > self.most_polls;
        if !is_endless && self.quiet_ticks < TICKS {
            return Ok(());
        }
        let futures = state.waiting.values().cloned().collect();
        let test = state.test_waits.clone();
        Err(match is_endless {
            true => Problem::Endless { futures, test },
            false => Problem::Hang { futures, test },
        })
    }
}

fn panicked(payload: Box<dyn Any + Send>) -> Problem {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied());
    Problem::Panic(text.unwrap_or("a panic with no message").to_owned())
}
