//! What a test cancels its future with.

use std::future::poll_fn;
use std::panic::Location;
use std::pin::pin;
use std::task::{Poll, ready};

use tokio::task::JoinHandle;
use tokio::time::Instant;

use crate::call::{Call, Event};
use crate::run::{Means, Run};

/// Cancels a future at this run's point.
///
/// A test may give it several futures, in turn or at once. Their awaits are counted together, so
/// that one of them is cancelled in each run. A clone can go to another task.
#[derive(Clone, Debug)]
pub struct Cut(pub(crate) Run);

impl Cut {
    /// Awaits `future`, or drops it at this run's point and returns `None`.
    ///
    /// ```
    /// use tokio::sync::Mutex;
    ///
    /// canceltest::every_await(async |cut| {
    ///     let total = Mutex::new(0);
    ///     let finished = cut.run(async { *total.lock().await += 5 }).await;
    ///     assert_eq!(*total.lock().await, if finished.is_some() { 5 } else { 0 });
    /// });
    /// ```
    ///
    /// # Cancel safety
    ///
    /// Dropping it drops `future`.
    #[track_caller]
    pub fn run<F: IntoFuture>(
        &self,
        future: F,
    ) -> impl Future<Output = Option<F::Output>> + use<F> {
        let (run, caller) = (self.0.clone(), Location::caller());
        run_or_drop(run, caller, future.into_future())
    }

    /// Awaits `call()`. If that is dropped at this run's point, it awaits `call()` once more, as
    /// a `select!` in a loop would. [`cancel_safe`](crate::cancel_safe) compares the results.
    ///
    /// ```
    /// use tokio::sync::mpsc;
    ///
    /// canceltest::cancel_safe(async |cut| {
    ///     let (sender, mut receiver) = mpsc::channel(1);
    ///     tokio::spawn(async move { sender.send("hello").await });
    ///     cut.retry(async || receiver.recv().await).await
    /// });
    /// ```
    ///
    /// # Cancel safety
    ///
    /// Dropping it drops the call that is under way.
    #[track_caller]
    pub fn retry<T, F: AsyncFnMut() -> T>(
        &self,
        mut call: F,
    ) -> impl Future<Output = T> + use<T, F> {
        let (run, caller) = (self.0.clone(), Location::caller());
        async move {
            match run_or_drop(run, caller, call()).await {
                Some(output) => output,
                None => call().await,
            }
        }
    }

    /// Awaits `future` to its end, and calls `fire` at this run's point in place of dropping it.
    /// That tests code which is told to stop, by a token, a context or a channel.
    ///
    /// ```
    /// use std::time::Duration;
    /// use tokio::time::sleep;
    /// use tokio_util::sync::CancellationToken;
    ///
    /// canceltest::every_await(async |cut| {
    ///     let token = CancellationToken::new();
    ///     let work = async {
    ///         for _ in 0..3 {
    ///             token.run_until_cancelled(sleep(Duration::from_secs(1))).await;
    ///         }
    ///     };
    ///     cut.signal(|| token.cancel(), work).await;
    ///     if let Some(fired) = cut.cancelled_at() {
    ///         assert_eq!(fired.elapsed(), Duration::ZERO, "it stops at once");
    ///     }
    /// });
    /// ```
    ///
    /// A future that ends only when it is told to needs [`endless`](crate::Options::endless).
    ///
    /// # Cancel safety
    ///
    /// Dropping it drops `future`, and `fire` without calling it.
    #[track_caller]
    pub fn signal<S: FnOnce(), F: IntoFuture>(
        &self,
        fire: S,
        future: F,
    ) -> impl Future<Output = F::Output> + use<S, F> {
        let (run, caller) = (self.0.clone(), Location::caller());
        let (mut fire, future) = (Some(fire), future.into_future());
        async move {
            let mut call = Call::new(&run, Means::Signal, caller);
            let output = {
                let mut future = pin!(future);
                loop {
                    if let Some(output) = until_cut(&mut call, future.as_mut()).await {
                        break output;
                    }
                    fire.take().expect("a call is cut once")();
                }
            };
            call.end().await;
            output
        }
    }

    /// Spawns a task that [runs](Self::run) `future`. To the future, a cut is an `abort`.
    /// Await the handle, so that the test does not end before the task.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tokio::sync::Semaphore;
    ///
    /// canceltest::every_await(async |cut| {
    ///     let permits = Arc::new(Semaphore::new(1));
    ///     let shared = permits.clone();
    ///     let task = cut.spawn(async move {
    ///         let _permit = shared.acquire().await;
    ///         tokio::task::yield_now().await;
    ///     });
    ///     let _: Option<()> = task.await.unwrap();
    ///     assert_eq!(permits.available_permits(), 1);
    /// });
    /// ```
    #[track_caller]
    pub fn spawn<F>(&self, future: F) -> JoinHandle<Option<F::Output>>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        tokio::spawn(self.run(future))
    }

    /// When this run dropped its future or fired its signal, on tokio's clock. `None` if it has
    /// not.
    pub fn cancelled_at(&self) -> Option<Instant> {
        self.0.state().cancel.as_ref().map(|cancel| cancel.at)
    }
}

async fn run_or_drop<F: Future>(
    run: Run,
    caller: &'static Location<'static>,
    future: F,
) -> Option<F::Output> {
    let mut call = Call::new(&run, Means::Drop, caller);
    let output = until_cut(&mut call, future).await;
    call.end().await;
    output
}

async fn until_cut<F: Future>(call: &mut Call, future: F) -> Option<F::Output> {
    let (mut future, mut output) = (pin!(future), None);
    let event = poll_fn(|cx| {
        call.poll(cx, &mut |cx| {
            output = Some(ready!(future.as_mut().poll(cx)));
            Poll::Ready(())
        })
    });
    match event.await {
        Event::Finished => output,
        Event::Cut => None,
    }
}
