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
use crate::run::{Run, Tracing, Wait};
use crate::trace::Trace;
use crate::watchdog::Watchdog;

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
    let limit = run.0.options.limit.max(Options::new().limit);
    let most_polls = limit.saturating_mul(TEST_ALLOWANCE);
    let mut polls = 0;
    let result = poll_fn(|cx| {
        let activity = run.0.activity.fetch_add(1, Relaxed);
        let mut state = run.state();
        if polls == 0 {
            state.supervisor = Some(cx.waker().clone());
        }
        let is_endless = state.overran || polls > most_polls;
        if is_endless || state.stalled_at == Some(activity) {
            let futures: Vec<Wait> = state.waiting.values().cloned().collect();
            let test = state.test_waits.clone();
            return Poll::Ready(Err(match is_endless {
                true => Problem::Endless { futures, test },
                false => Problem::Hang { futures, test },
            }));
        }
        drop(state);
        let is_traced = run.0.tracing == Tracing::Always || polls == most_polls;
        polls += 1;
        let poll = catch_unwind(AssertUnwindSafe(|| match is_traced {
            true => poll_traced(run, cx, test.as_mut()),
            false => test.as_mut().poll(cx),
        }));
        // A slow poll is no hang, whatever the watchdog thought during it.
        run.0.activity.fetch_add(1, Relaxed);
        poll.map_err(panicked)?.map(Ok)
    })
    .await;
    // A destructor that panics in a test that was given up says less than the reason for that.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(test)));
    result
}

fn poll_traced(
    run: &Run,
    cx: &mut Context,
    mut test: Pin<&mut (dyn Future<Output = ()> + '_)>,
) -> Poll<()> {
    let (poll, trace) = Trace::capture(cx, &mut |cx| test.as_mut().poll(cx));
    run.state().test_waits = trace;
    poll
}

fn panicked(payload: Box<dyn Any + Send>) -> Problem {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied());
    Problem::Panic(text.unwrap_or("a panic with no message").to_owned())
}
