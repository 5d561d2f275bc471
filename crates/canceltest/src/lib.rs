#![doc = include_str!("../README.md")]
#![warn(missing_docs, missing_debug_implementations)]

mod budget;
mod call;
mod clock;
mod cut;
mod explore;
mod failure;
mod leftovers;
mod options;
mod point;
mod raw_waker;
mod round;
mod run;
mod runner;
mod spy;
mod task;
mod trace;
mod watchdog;

use std::fmt::Debug;

pub use clock::Clock;
pub use cut::Cut;
pub use options::Options;

pub mod harness {
    //! The parts of [`every_await`](crate::every_await), for a test harness that builds its own
    //! runtimes and words its own failures. An ordinary test needs none of them.
    //!
    //! ```
    //! use canceltest::harness::{Round, block_on};
    //! use canceltest::{Clock, Options};
    //! use std::pin::pin;
    //! use tokio::{runtime::Builder, task::yield_now};
    //!
    //! let mut finished = Vec::new();
    //! for run in Round::new(&Options::new()) {
    //!     let test = async { finished.push(run.cut().run(yield_now()).await.is_some()) };
    //!     block_on(&mut Builder::new_current_thread(), Clock::Virtual, pin!(test));
    //! }
    //! assert_eq!(finished, [true, false, true, false]);
    //! ```

    pub use crate::clock::block_on;
    pub use crate::point::Moment;
    pub use crate::round::Round;
    pub use crate::run::Run;
    pub use crate::task::Task;
    pub use crate::trace::{Place, Trace};
}

/// Runs `test` uncancelled, and then once for each point at which the future that it gives to
/// its [`Cut`] can be cancelled. Each run has a new runtime, on virtual time.
///
/// Make everything that the future changes inside `test`, so that each run starts afresh.
/// [`Options`] changes the defaults.
///
/// ```
/// use tokio::sync::mpsc;
///
/// canceltest::every_await(async |cut| {
///     let (queue, sent) = mpsc::channel(8);
///     let mut jobs = vec![1, 2, 3];
///     cut.run(async {
///         while !jobs.is_empty() {
///             let room = queue.reserve().await.unwrap();
///             room.send(jobs.remove(0));
///         }
///     })
///     .await;
///     assert_eq!(jobs.len() + sent.len(), 3);
/// });
/// ```
///
/// # Panics
///
/// With a `String` that names the await, at the first run that panics, hangs, or leaves a task or
/// a blocking job running. Also if `test` never uses its `Cut`, or if this is called inside a
/// runtime, as under `#[tokio::test]`.
#[track_caller]
pub fn every_await(test: impl AsyncFnMut(&Cut)) {
    Options::new().every_await(test);
}

/// Tests tokio's definition of cancel safety: dropping a future and calling its function again
/// is the same as never having dropped it.
///
/// `test` makes the call through [`Cut::retry`], and returns all that could show a difference:
/// the results, what the other side received, and the time or the order if those matter. It is
/// run as by [`every_await`], and must always return what an uncancelled run does.
///
/// ```should_panic
/// use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
///
/// // Fails: `read_u16` loses the first byte if it is dropped before the second comes.
/// canceltest::cancel_safe(async |cut| {
///     let (mut peer, mut stream) = duplex(1);
///     tokio::spawn(async move { peer.write_all(&[1, 2, 3]).await });
///     cut.retry(async || stream.read_u16().await.unwrap()).await
/// });
/// ```
///
/// # Panics
///
/// As [`every_await`] does, and if a cancelled run returns something that none of 32 uncancelled
/// runs does.
#[track_caller]
pub fn cancel_safe<T: PartialEq + Debug>(test: impl AsyncFnMut(&Cut) -> T) {
    Options::new().cancel_safe(test);
}
