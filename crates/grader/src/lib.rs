//! What the exercises' checks are written with.
//!
//! A check is a function that says what it does with [`scene`], runs the learner's code, and
//! tests the result with [`ensure!`]. [`checks!`] turns a list of them into a program, which
//! `cargo course` starts once per check.
//!
//! ```
//! use grader::time::{elapsed, secs, virtual_time};
//! use grader::{Outcome, ensure, scene};
//!
//! fn gives_up_on_time() -> Outcome {
//!     scene("A call never answered, and its limit was 30 s.");
//!     virtual_time(async || {
//!         let _ = tokio::time::timeout(secs(30), std::future::pending::<()>()).await;
//!         let at = elapsed();
//!         ensure!(
//!             at == secs(30),
//!             expected = "it gives up at 30s",
//!             got = "it gave up at {at:?}",
//!             hint = "When does the limit start to count?",
//!         );
//!         Ok(())
//!     })
//! }
//! # assert_eq!(gives_up_on_time(), Ok(()));
//! ```
//!
//! | To | Use |
//! |---|---|
//! | test a clause on generated scenarios, and shrink one that fails | [`scenarios`] |
//! | wait for timers at no cost, and find lost wake-ups, tasks and timers | [`time`] |
//! | control the clock beside threads, sockets or a loop that never yields | [`stepped`] |
//! | cancel a future at each of its awaits | [`cancel`] |
//! | put a cancel or a deadline in the lesson's timeline | [`trace`] |
//! | poll by hand and count wake-ups | [`poll`] |
//! | order, wait for and count threads | [`threads`] |
//! | make a thread late, and expire real timeouts | [`delay`] |
//! | force each order of two threads' locks | [`race`] |
//! | count allocations and find leaks | [`heap`] |
//! | start a task of the check's own | [`task`] |
//! | find a key that other code can use | [`keys`] |
//! | read the answer, for what no run can show | [`source`] |

#![warn(missing_docs)]

pub mod cancel;
pub mod delay;
#[doc(hidden)]
pub mod entropy;
mod harness;
pub mod heap;
pub mod keys;
mod lesson;
mod panics;
mod paused;
pub mod poll;
pub mod race;
mod report;
pub mod scenarios;
pub mod source;
pub mod stepped;
pub mod task;
pub mod threads;
pub mod time;
pub mod trace;
mod watchdog;

pub use harness::program;
#[doc(hidden)]
pub use harness::serve;
pub use lesson::{Lesson, Outcome};
pub use panics::allow_panics;
pub use report::scene;
