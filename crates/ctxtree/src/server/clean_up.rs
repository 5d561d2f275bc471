//! Clean-up that survives the handler.

use std::fmt;
use std::pin::Pin;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use super::count::{Count, Counted};
use super::report::report_clean_up;
use super::shutdown::Shared;
use crate::context::Context;
use crate::error::Error;

/// Runs asynchronous clean-up when it is dropped, however the handler ends: by
/// returning, by a panic, by a disconnect or at the end of its wind-down.
///
/// The clean-up gets a task of its own, and a context with the request's values and its
/// own limit, which counts from when it starts. It is dropped at that limit. The server's
/// [`Shutdown`](super::Shutdown) waits for it.
///
/// If a streamed response needs the thing that is cleaned up, move this into the stream.
///
/// # Examples
///
/// ```
/// use ctxtree::{Context, Error, server::CleanUp};
/// use std::time::Duration;
///
/// # async fn hold_seat(_: &Context) -> Result<u32, Error> { Ok(1) }
/// # async fn release_seat(_: &Context, _: u32) {}
/// # async fn pay(_: &Context) -> Result<(), Error> { Ok(()) }
/// async fn book(ctx: Context) -> Result<(), Error> {
///     let seat = hold_seat(&ctx).await?;
///     let release = CleanUp::new(&ctx, Duration::from_secs(2), async move |ctx| {
///         release_seat(&ctx, seat).await;
///     });
///     pay(&ctx).await?;
///     release.dismiss();
///     Ok(())
/// }
/// # tokio::runtime::Runtime::new().unwrap().block_on(book(Context::background())).unwrap();
/// ```
#[must_use = "dropping it starts the clean-up"]
pub struct CleanUp {
    armed: Option<Armed>,
}

struct Armed {
    /// Does nothing until it is polled.
    work: Pin<Box<dyn Future<Output = Result<(), Error>> + Send>>,
    runtime: Handle,
    /// The server's count of running clean-ups, and this one's place among the armed.
    server: Option<(Count, Counted)>,
}

impl Armed {
    fn start(self) -> JoinHandle<Result<(), Error>> {
        // It counts as running before it stops counting as armed.
        let running = self.server.as_ref().map(|(running, _)| running.add());
        self.runtime.spawn(async move {
            let _running = running;
            self.work.await
        })
    }
}

impl CleanUp {
    /// Arms `clean_up`, which will have at most `limit`. It does so even if `ctx` is
    /// done. Outside a [`ContextLayer`](super::ContextLayer) it works the same, but no
    /// shutdown waits for it.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, server::CleanUp};
    /// use std::time::Duration;
    ///
    /// async fn handler(ctx: Context) {
    ///     let _audit = CleanUp::new(&ctx, Duration::from_secs(2), async |_ctx| println!("over"));
    /// }
    /// ```
    pub fn new<F>(
        ctx: &Context,
        limit: Duration,
        clean_up: impl FnOnce(Context) -> F + Send + 'static,
    ) -> CleanUp
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let detached = ctx.without_cancel();
        let work = Box::pin(report_clean_up(async move {
            let (ctx, _guard) = detached.with_timeout_cause(limit, "the clean-up's limit passed");
            ctx.run(clean_up(ctx.clone())).await
        }));
        let join = |server: &Shared| {
            let armed = server.armed_clean_ups.add();
            (server.running_clean_ups.clone(), armed)
        };
        let armed = Some(Armed {
            work,
            runtime: Handle::current(),
            server: Shared::of(ctx).map(join),
        });
        CleanUp { armed }
    }

    /// Drops the clean-up without running it.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, server::CleanUp};
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// # let ctx = Context::background();
    /// let roll_back = CleanUp::new(&ctx, Duration::from_secs(2), async |_| unreachable!());
    /// roll_back.dismiss();
    /// # }
    /// ```
    pub fn dismiss(mut self) {
        self.armed = None;
    }

    /// Starts the clean-up and waits for it, for a response that must not be sent sooner.
    ///
    /// # Errors
    ///
    /// If the clean-up was dropped at its limit, or with the runtime.
    ///
    /// # Panics
    ///
    /// If the clean-up does.
    ///
    /// # Cancel safety
    ///
    /// Dropping this future, polled or not, leaves the clean-up running.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, server::CleanUp};
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// # let ctx = Context::background();
    /// let stuck = CleanUp::new(&ctx, Duration::from_secs(2), |_| std::future::pending());
    /// assert!(stuck.finish().await.is_err());
    /// # }
    /// ```
    pub async fn finish(mut self) -> Result<(), Error> {
        let armed = self.armed.take().expect("only a consumed one is unarmed");
        match armed.start().await.map_err(|error| error.try_into_panic()) {
            Ok(result) => result,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(_aborted)) => Err(Error::Canceled),
        }
    }
}

impl Drop for CleanUp {
    fn drop(&mut self) {
        self.armed.take().map(Armed::start);
    }
}

impl fmt::Debug for CleanUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CleanUp").finish_non_exhaustive()
    }
}
