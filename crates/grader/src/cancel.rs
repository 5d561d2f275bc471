//! Cancels a future at each of its awaits, one run for each. [`canceltest`] chooses the points.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;

use canceltest::Options;
use canceltest::harness::{Moment, Round, Run};

use crate::poll::{Boxed, Erased, output_of};
use crate::time::{RUNS, virtual_time_once};
use crate::trace::Followed;
use crate::{Outcome, fail};

/// More waits than any exercise needs; past it the future is taken to go on for ever.
const MOST_WAITS: usize = 100;
/// A check judges for itself what may be left running, and words its own lesson.
const OPTIONS: Options = Options::new()
    .limit(MOST_WAITS)
    .every_call()
    .allow_tasks()
    .allow_blocking_jobs();

/// Runs `check` on [virtual time](crate::time) with its future uncancelled, and then cancelled at
/// each wait: as it begins to wait, as it is woken, and at each of tokio's awaits that is ready.
/// A lesson says which it was.
///
/// ```
/// use grader::cancel::at_every_wait;
/// use grader::ensure;
///
/// let outcome = at_every_wait(async |cut| {
///     let (mut from, mut to) = (10, 0);
///     cut.run(async {
///         from -= 10;
///         tokio::task::yield_now().await;
///         to += 10;
///     })
///     .await;
///     let total = from + to;
///     ensure!(total == 10, expected = "10 in all", got = "{total}", hint = "Where is it?");
///     Ok(())
/// });
/// assert_eq!(outcome.unwrap_err().circumstances, ["It was cancelled at wait number 1."]);
/// ```
pub fn at_every_wait(check: impl AsyncFn(&Cut) -> Outcome) -> Outcome {
    in_rounds(RUNS, &|cut| run_once(cut, pin!(check(cut))))
}

/// [`at_every_wait`] with one run for each point, for a [generated](crate::scenarios) scenario.
pub fn at_every_wait_once(check: impl AsyncFn(&Cut) -> Outcome) -> Outcome {
    in_rounds(0, &|cut| run_once(cut, pin!(check(cut))))
}

/// Tries every cut, and then repeats them, against the luck of `select!`, up to `runs_per_wait`.
fn in_rounds(runs_per_wait: usize, check: &dyn Fn(&Cut) -> Outcome) -> Outcome {
    let (mut round, mut runs, mut is_first) = (Round::new(&OPTIONS), 0, true);
    loop {
        while let Some(run) = round.next() {
            if !is_first && runs >= runs_per_wait * (round.waits() + 1) {
                return Ok(());
            }
            runs += 1;
            let cut = Cut(run);
            check(&cut).map_err(|lesson| lesson.when(circumstance(&cut.0)))?;
        }
        round.repeat();
        is_first = false;
    }
}

fn run_once(cut: &Cut, mut check: Pin<&mut dyn Future<Output = Outcome>>) -> Outcome {
    let mut overrun = pin!(cut.0.overrun());
    virtual_time_once(poll_fn(|cx| match check.as_mut().poll(cx) {
        Poll::Pending => overrun.as_mut().poll(cx).map(|()| {
            fail!(
                expected = "it finishes when it is not cancelled",
                got = "it was still going after {MOST_WAITS} waits",
                hint = "Does it loop for ever?",
            )
        }),
        outcome => outcome,
    }))
}

fn circumstance(run: &Run) -> String {
    match run.cancelled() {
        None => "It was not cancelled.".to_owned(),
        Some((Moment::Waiting | Moment::Unpolled, wait)) => {
            format!("It was cancelled at wait number {wait}.")
        }
        Some((Moment::Woken, wait)) => {
            format!("It was cancelled at wait number {wait}, just after it had been woken.")
        }
        Some((Moment::Ready { .. }, _)) => "It was cancelled at an await that was ready: tokio \
            makes a task that has used up its turn wait there too."
            .to_owned(),
    }
}

/// The point at which this run cancels.
#[derive(Debug)]
pub struct Cut(Run);

impl Cut {
    /// Awaits `future`, but drops it at this run's point. `None` means that it was dropped. If a
    /// check calls this several times, each future is dropped at that point of its own.
    pub async fn run<T>(&self, future: impl Future<Output = T>) -> Option<T> {
        output_of(future, &|future| self.drive(future)).await
    }

    fn drive<'a>(&self, mut future: Erased<'a>) -> Boxed<'a> {
        let followed = Followed::new();
        let poll = poll_fn(move |cx| followed.poll(cx, &mut |cx| future.as_mut().poll(cx)));
        let run = self.0.cut().run(poll);
        Box::pin(async move {
            if run.await.is_none() {
                followed.cancelled();
            }
        })
    }
}
