//! A runtime for one run, with its kind of time.

use std::pin::Pin;
use std::sync::mpsc;

use tokio::runtime::Builder;

/// How tokio's clock moves during a run.
///
/// ```
/// use canceltest::{Clock, Options};
/// use std::time::Duration;
/// use tokio::time::timeout;
///
/// Options::new().clock(Clock::Frozen).every_await(async |cut| {
///     let (reply, replied) = tokio::sync::oneshot::channel();
///     std::thread::spawn(|| reply.send(7));
///     // On virtual time, the timeout would not wait for the thread.
///     let result = cut.run(timeout(Duration::from_secs(1), replied)).await;
///     assert!(matches!(result, None | Some(Ok(Ok(7)))));
/// });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// It jumps to the next timer whenever no task can run, so a sleep costs nothing. It waits for
    /// `spawn_blocking`, but not for a socket, a child process or a thread of your own: a timeout
    /// around one of those can fire at once.
    #[default]
    Virtual,
    /// It moves only when the test calls `tokio::time::advance`. No timeout fires early, and no
    /// sleep ends by itself.
    Frozen,
    /// It is the system's clock. For code that needs both its timers and the world outside.
    Real,
}

/// Runs `test` on a new runtime from `builder`, which must be for the current thread. It then
/// drops the tasks that are left, and does not wait for blocking jobs.
///
/// # Panics
///
/// Inside another runtime, or if the system cannot give a new one its resources.
pub fn block_on(builder: &mut Builder, clock: Clock, test: Pin<&mut dyn Future<Output = ()>>) {
    let builder = builder.enable_time().start_paused(clock != Clock::Real);
    let runtime = builder.build().expect("a runtime can be built");
    // tokio does not advance a paused clock while a blocking job is running.
    let _hold = (clock == Clock::Frozen).then(|| {
        let (hold, held) = mpsc::channel::<()>();
        runtime.spawn_blocking(move || held.recv());
        hold
    });
    runtime.block_on(test);
    runtime.shutdown_background();
}
