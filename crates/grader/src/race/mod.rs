//! Forces the orders in which two threads can take their locks, so that a race is lost on every
//! run.
//!
//! The exercise uses this module's [`Mutex`] in place of the standard one. Only one of the two
//! threads runs at a time, and they can change places before each lock and after each unlock.

mod mutex;
mod schedule;

use std::any::Any;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

pub(crate) use mutex::LOCKED_TWICE;
pub use mutex::{Mutex, MutexGuard, locks_taken};
use schedule::Schedule;

use crate::{Lesson, Outcome, ensure};

/// Runs `check` once for each order with up to two interruptions. A lesson lists the order that
/// failed.
///
/// ```
/// use std::sync::Arc;
/// use grader::ensure;
/// use grader::race::{Mutex, every_order};
///
/// let outcome = every_order(|race| {
///     let count = Arc::new(Mutex::new(0));
///     let add = |count: Arc<Mutex<u32>>| move || {
///         let seen = *count.lock().unwrap();
///         *count.lock().unwrap() = seen + 1;
///     };
///     race.run(("first", add(count.clone())), ("second", add(count.clone())))?;
///     let count = *count.lock().unwrap();
///     ensure!(count == 2, expected = "2", got = "{count}", hint = "Who read a stale count?");
///     Ok(())
/// });
/// assert_eq!(outcome.unwrap_err().got, "1");
/// ```
pub fn every_order(check: impl Fn(&Race) -> Outcome) -> Outcome {
    let mut plan = Some(Vec::new());
    while let Some(switches) = plan {
        let race = Race(Arc::new(Schedule::new(switches)));
        check(&race).map_err(|lesson| match race.0.story() {
            Some(story) => lesson.when(story),
            None => lesson,
        })?;
        ensure!(
            race.0.story().is_some(),
            expected = "the threads share their state through the `Mutex` that the file came with",
            got = "neither of them locked it",
            hint = "That mutex is how the check forces the race. Is it still imported?",
        );
        plan = race.0.next_plan();
    }
    Ok(())
}

type Output = Box<dyn Any + Send>;
type Work = Box<dyn FnOnce() -> Output + Send>;

/// One order of two threads.
pub struct Race(Arc<Schedule>);

impl Race {
    /// Runs two named pieces of work, each on its own thread, and returns their results. Call it
    /// once per run. A deadlock is a lesson; its threads stay blocked until the process ends.
    pub fn run<A: Send + 'static, B: Send + 'static>(
        &self,
        first: (&'static str, impl FnOnce() -> A + Send + 'static),
        second: (&'static str, impl FnOnce() -> B + Send + 'static),
    ) -> Result<(A, B), Lesson> {
        let [first, second] = self.run_boxed([
            (first.0, Box::new(move || Box::new(first.1()))),
            (second.0, Box::new(move || Box::new(second.1()))),
        ])?;
        let own_type = "each thread returns its own work's result";
        Ok((
            *first.downcast().expect(own_type),
            *second.downcast().expect(own_type),
        ))
    }

    /// Not generic, so that threads are compiled once here and not again for every verdict.
    fn run_boxed(&self, [first, second]: [(&'static str, Work); 2]) -> Result<[Output; 2], Lesson> {
        let threads = [self.spawn(0, first.1), self.spawn(1, second.1)];
        ensure!(
            self.0.run_to_end([first.0, second.0]),
            expected = "both threads finish",
            got = "a deadlock: no thread can get the lock that it waits for",
            hint = "Which lock does each hold while it asks for another?",
        );
        Ok(threads.map(|thread| thread.join().expect("the thread did not panic")))
    }

    fn spawn(&self, racer: usize, work: Work) -> JoinHandle<Output> {
        let schedule = self.0.clone();
        thread::spawn(move || {
            let _turn = schedule.enter(racer);
            work()
        })
    }
}
