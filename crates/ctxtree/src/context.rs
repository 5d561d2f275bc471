//! The handle that users pass around.

use std::error::Error as StdError;
use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::time::Duration;

use tokio::time::{Instant, Sleep};

use crate::after_done::AfterDone;
use crate::cause::{Cause, Reason};
use crate::done::Done;
use crate::error::Error;
use crate::guard::CancelGuard;
use crate::run::Run;
use crate::tree::Node;
use crate::up::Up;
use crate::values::Values;
use crate::{sync, wait};

/// Carries a cancellation signal, a deadline and request-scoped values down a
/// call tree.
///
/// Take it as the first argument, `ctx: &Context`, and clone it to move it into a
/// task. A clone is the same context, and dropping one changes nothing: only a
/// [`CancelGuard`] or a deadline ends it.
///
/// # Examples
///
/// ```
/// use ctxtree::{Context, Error};
/// use std::time::Duration;
///
/// async fn fetch(ctx: &Context) -> Result<(), Error> {
///     let (ctx, _guard) = ctx.with_timeout(Duration::from_secs(2));
///     ctx.run(tokio::time::sleep(Duration::from_secs(60))).await
/// }
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// assert_eq!(fetch(&Context::background()).await, Err(Error::DeadlineExceeded));
/// # }
/// ```
#[derive(Clone)]
pub struct Context {
    /// `None` if nothing can end this context.
    pub(crate) node: Up<Node>,
    pub(crate) values: Values,
}

impl Context {
    /// The root: never done, with no deadline and no values. It belongs in `main`
    /// and in tests; everywhere else, take the caller's context.
    ///
    /// # Examples
    ///
    /// ```
    /// let ctx = ctxtree::Context::background();
    /// assert_eq!((ctx.check(), ctx.deadline()), (Ok(()), None));
    /// ```
    pub const fn background() -> Context {
        Context {
            node: Up::NONE,
            values: Values::NONE,
        }
    }

    /// The same as [`background`](Self::background), but marks a place where the
    /// caller's context has yet to be passed in.
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(!ctxtree::Context::todo().is_done());
    /// ```
    pub const fn todo() -> Context {
        Context::background()
    }

    /// A child that ends with this context, or when its guard is cancelled or
    /// dropped.
    ///
    /// # Examples
    ///
    /// ```
    /// let (parent, _parent_guard) = ctxtree::Context::background().with_cancel();
    /// let (child, guard) = parent.with_cancel();
    /// guard.cancel();
    /// assert!(child.is_done() && !parent.is_done());
    /// ```
    #[track_caller]
    #[must_use = "this returns a new context, and dropping its guard cancels it"]
    #[inline]
    pub fn with_cancel(&self) -> (Context, CancelGuard) {
        self.guarded(Node::child(&self.node, Location::caller()))
    }

    /// A child that also ends `timeout` from now. A timeout too long to represent
    /// sets no deadline.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let (parent, _parent_guard) = ctxtree::Context::background().with_timeout(Duration::from_secs(1));
    /// let (child, _guard) = parent.with_timeout(Duration::from_secs(3));
    /// assert_eq!(child.deadline(), parent.deadline());
    /// ```
    #[track_caller]
    #[must_use = "this returns a new context, and dropping its guard cancels it"]
    #[inline]
    pub fn with_timeout(&self, timeout: Duration) -> (Context, CancelGuard) {
        self.limited_to(timeout, Reason::Plain(Location::caller()))
    }

    /// Like [`with_timeout`](Self::with_timeout), with the [`cause`](Self::cause)
    /// to show if this timeout is what ends the child.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let root = ctxtree::Context::background();
    /// let (ctx, _guard) = root.with_timeout_cause(Duration::ZERO, "the cache is slow");
    /// assert_eq!(ctx.cause().unwrap().to_string(), "the cache is slow");
    /// ```
    #[track_caller]
    #[must_use = "this returns a new context, and dropping its guard cancels it"]
    pub fn with_timeout_cause(
        &self,
        timeout: Duration,
        cause: impl Into<Box<dyn StdError + Send + Sync>>,
    ) -> (Context, CancelGuard) {
        self.limited_to(timeout, Reason::given(Location::caller(), cause))
    }

    /// A child that also ends at `deadline`.
    ///
    /// With a deadline in the past, the child is born done. If this context is
    /// done too, the child has this context's error and cause.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    /// use tokio::time::Instant;
    ///
    /// let (ctx, _guard) = Context::background().with_deadline(Instant::now());
    /// assert_eq!(ctx.check(), Err(Error::DeadlineExceeded));
    /// ```
    #[track_caller]
    #[must_use = "this returns a new context, and dropping its guard cancels it"]
    pub fn with_deadline(&self, deadline: Instant) -> (Context, CancelGuard) {
        self.limited_until(deadline, Reason::Plain(Location::caller()))
    }

    /// Like [`with_deadline`](Self::with_deadline), with the [`cause`](Self::cause)
    /// to show if this deadline is what ends the child.
    ///
    /// # Examples
    ///
    /// ```
    /// use tokio::time::Instant;
    ///
    /// let root = ctxtree::Context::background();
    /// let (ctx, _guard) = root.with_deadline_cause(Instant::now(), "the lease ran out");
    /// assert_eq!(ctx.cause().unwrap().to_string(), "the lease ran out");
    /// ```
    #[track_caller]
    #[must_use = "this returns a new context, and dropping its guard cancels it"]
    pub fn with_deadline_cause(
        &self,
        deadline: Instant,
        cause: impl Into<Box<dyn StdError + Send + Sync>>,
    ) -> (Context, CancelGuard) {
        self.limited_until(deadline, Reason::given(Location::caller(), cause))
    }

    /// A child that carries `value`, and shadows any value of that type above it.
    ///
    /// The type is the key, so give each value a type of its own. Keep values for
    /// facts about the request: what a function cannot work without is an argument.
    ///
    /// # Examples
    ///
    /// ```
    /// #[derive(Debug, PartialEq)]
    /// struct Locale(&'static str);
    ///
    /// let parent = ctxtree::Context::background().with_value(Locale("en"));
    /// let child = parent.with_value(Locale("fr"));
    /// assert_eq!(child.value(), Some(&Locale("fr")));
    /// assert_eq!(parent.value(), Some(&Locale("en")));
    /// ```
    #[must_use = "this returns a new context, and leaves the old one as it is"]
    #[inline]
    pub fn with_value<T: Send + Sync + 'static>(&self, value: T) -> Context {
        Context {
            node: self.node.clone(),
            values: self.values.with(value),
        }
    }

    /// A context with the same values that never ends: it has no deadline and no
    /// cause. Use it for work that must outlive the request, and give that work a
    /// timeout of its own.
    ///
    /// # Examples
    ///
    /// ```
    /// struct TraceId(u64);
    ///
    /// let (request, guard) = ctxtree::Context::background().with_value(TraceId(7)).with_cancel();
    /// let audit = request.without_cancel();
    /// guard.cancel();
    /// assert!(!audit.is_done());
    /// assert_eq!(audit.value::<TraceId>().unwrap().0, 7);
    /// ```
    #[must_use = "this returns a new context, and leaves the old one as it is"]
    pub fn without_cancel(&self) -> Context {
        Context {
            node: Up::NONE,
            values: self.values.clone(),
        }
    }

    /// A child of both contexts, which ends with the first of them to end.
    ///
    /// It has the earlier deadline, and looks values up in `self` first. Between
    /// equal deadlines, the cause is that of `self`. So are the error and the cause if
    /// both contexts are done already. No task is spawned.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::Context;
    ///
    /// let (request, _request_guard) = Context::background().with_cancel();
    /// let (server, server_guard) = Context::background().with_cancel();
    /// let either = request.merge(&server);
    ///
    /// server_guard.cancel_with("shutting down");
    /// assert_eq!(either.cause().unwrap().to_string(), "shutting down");
    /// assert!(!request.is_done());
    /// ```
    #[track_caller]
    #[must_use = "this returns a new context, and leaves the old ones as they are"]
    pub fn merge(&self, other: &Context) -> Context {
        let node = match (self.node.get(), other.node.get()) {
            (None, _) => other.node.clone(),
            (_, None) => self.node.clone(),
            _ => Node::merge([&self.node, &other.node], Location::caller()),
        };
        let values = self.values.merge(&other.values);
        Context { node, values }
    }

    /// Fails if the context is done. Once it fails, it always fails the same way.
    ///
    /// On a live context this takes no lock and writes nothing. With a deadline it
    /// reads the clock, so it needs neither a timer nor a runtime.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    /// use std::time::Duration;
    ///
    /// fn search(ctx: &Context) -> Result<u64, Error> {
    ///     loop {
    ///         ctx.check()?;
    ///         // One slice of a computation that never yields.
    ///     }
    /// }
    ///
    /// let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(5));
    /// assert_eq!(search(&ctx), Err(Error::DeadlineExceeded));
    /// ```
    #[inline]
    pub fn check(&self) -> Result<(), Error> {
        let node = self.node.get();
        node.map_or(Ok(()), |node| node.check(sync::now))
    }

    /// Like [`check`](Self::check), but fails with the [`cause`](Self::cause), so that
    /// `?` tells the caller why.
    ///
    /// # Examples
    ///
    /// ```
    /// let (ctx, guard) = ctxtree::Context::background().with_cancel();
    /// assert!(ctx.check_with_cause().is_ok());
    /// guard.cancel_with("the client left");
    /// assert_eq!(ctx.check_with_cause().unwrap_err().to_string(), "the client left");
    /// ```
    pub fn check_with_cause(&self) -> Result<(), Cause> {
        self.cause().map_or(Ok(()), Err)
    }

    /// Whether [`check`](Self::check) would fail.
    ///
    /// # Examples
    ///
    /// ```
    /// let (ctx, guard) = ctxtree::Context::background().with_cancel();
    /// assert!(!ctx.is_done());
    /// guard.cancel();
    /// assert!(ctx.is_done());
    /// ```
    #[inline]
    #[must_use]
    pub fn is_done(&self) -> bool {
        self.check().is_err()
    }

    /// Why the context is done, or `None` while it is live.
    ///
    /// The earliest event decides: its own cancel, an ancestor's, or a deadline.
    /// A deadline wins a tie with a cancel.
    ///
    /// # Examples
    ///
    /// ```
    /// let (parent, parent_guard) = ctxtree::Context::background().with_cancel();
    /// let (child, child_guard) = parent.with_cancel();
    /// parent_guard.cancel_with("the client left");
    /// child_guard.cancel_with("too late");
    /// assert_eq!(child.cause().unwrap().to_string(), "the client left");
    /// ```
    #[must_use]
    pub fn cause(&self) -> Option<Cause> {
        self.node.get()?.cause()
    }

    /// The earliest deadline of this context and its ancestors. A cancel does not
    /// change it.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::time::Duration;
    /// use tokio::time::Instant;
    ///
    /// let at = Instant::now() + Duration::from_secs(30);
    /// let (ctx, _guard) = ctxtree::Context::background().with_deadline(at);
    /// assert_eq!(ctx.deadline(), Some(at));
    /// ```
    #[must_use]
    pub fn deadline(&self) -> Option<Instant> {
        self.node.get()?.deadline()
    }

    /// The time until the [`deadline`](Self::deadline), or zero once it has passed.
    /// A cancel does not change it.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let (ctx, _guard) = ctxtree::Context::background().with_timeout(Duration::from_secs(3));
    /// tokio::time::sleep(Duration::from_secs(1)).await;
    /// assert_eq!(ctx.remaining(), Some(Duration::from_secs(2)));
    /// # }
    /// ```
    #[must_use]
    pub fn remaining(&self) -> Option<Duration> {
        Some(self.deadline()?.saturating_duration_since(sync::now()))
    }

    /// The nearest value of type `T`.
    ///
    /// # Examples
    ///
    /// ```
    /// struct RequestId(u64);
    /// struct User;
    ///
    /// let ctx = ctxtree::Context::background().with_value(RequestId(7));
    /// assert_eq!(ctx.value::<RequestId>().unwrap().0, 7);
    /// assert!(ctx.value::<User>().is_none());
    /// ```
    #[inline(always)]
    #[must_use]
    pub fn value<T: 'static>(&self) -> Option<&T> {
        self.values.lookup()
    }

    /// Waits until the context is done, and returns the error of
    /// [`check`](Self::check).
    ///
    /// The future is ready on any poll at which `check` would fail. Its task is
    /// woken by the cancel, or at the first timer tick after the deadline.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: dropping the future loses nothing, and leaves nothing behind.
    ///
    /// # Panics
    ///
    /// If it has to wait for a deadline outside a tokio runtime with timers enabled.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let (ctx, guard) = Context::background().with_cancel();
    /// let worker = tokio::spawn(async move { ctx.done().await });
    /// guard.cancel();
    /// assert_eq!(worker.await.unwrap(), Error::Canceled);
    /// # }
    /// ```
    #[inline]
    pub fn done(&self) -> Done<'_> {
        Done::new(&self.node)
    }

    /// Like [`done`](Self::done), but the future owns a clone of the context. Use it
    /// where a future must be `'static`.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let (ctx, guard) = Context::background().with_cancel();
    /// let watcher = tokio::spawn(ctx.done_owned());
    /// guard.cancel();
    /// assert_eq!(watcher.await.unwrap(), Error::Canceled);
    /// # }
    /// ```
    pub fn done_owned(&self) -> impl Future<Output = Error> + Send + Sync + use<> {
        let ctx = self.clone();
        async move { ctx.done().await }
    }

    /// Runs `future` until it finishes or the context is done.
    ///
    /// The context is checked before each poll, so it wins a tie, and under a done
    /// context the future is never polled. The future is dropped before `run`
    /// returns. A result that the future has returned is never thrown away, even
    /// if the context ended during that poll.
    ///
    /// To fail with the context's cause, add [`with_cause`](Run::with_cause).
    ///
    /// # Cancel safety
    ///
    /// As cancel safe as `future`, which is dropped at whichever `.await` it has
    /// reached when the context ends or `run` is dropped. To keep its progress,
    /// pin it and pass `&mut future`.
    ///
    /// # Panics
    ///
    /// As [`done`](Self::done) does.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let (ctx, guard) = Context::background().with_cancel();
    /// assert_eq!(ctx.run(async { 42 }).await, Ok(42));
    /// guard.cancel();
    /// assert_eq!(ctx.run(async { 42 }).await, Err(Error::Canceled));
    /// # }
    /// ```
    #[inline]
    pub fn run<F: IntoFuture>(&self, future: F) -> Run<'_, F::IntoFuture> {
        Run::new(future.into_future(), self.done())
    }

    /// Like [`run`](Self::run), but the future owns a clone of the context, and so can
    /// be spawned. It does not own the guard: keep that for as long as the task should run.
    ///
    /// # Cancel safety
    ///
    /// As cancel safe as `future`.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    /// use std::future::pending;
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let (ctx, guard) = Context::background().with_cancel();
    /// let task = tokio::spawn(ctx.run_owned(pending::<()>()));
    /// guard.cancel();
    /// assert_eq!(task.await.unwrap(), Err(Error::Canceled));
    /// # }
    /// ```
    pub fn run_owned<F: IntoFuture>(
        &self,
        future: F,
    ) -> impl Future<Output = Result<F::Output, Error>> + use<F> {
        let (ctx, future) = (self.clone(), future.into_future());
        async move { ctx.run(future).await }
    }

    /// Sleeps for `duration` from now, and fails as soon as the context is done. It is
    /// [`run`](Self::run) on tokio's `sleep`, so the context wins a tie.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe, but a new call starts the whole `duration` again.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime with timers enabled.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let (ctx, _guard) = Context::background().with_timeout(Duration::from_secs(3));
    /// assert_eq!(ctx.sleep(Duration::from_secs(2)).await, Ok(()));
    /// assert_eq!(ctx.sleep(Duration::from_secs(2)).await, Err(Error::DeadlineExceeded));
    /// # }
    /// ```
    #[track_caller]
    pub fn sleep(&self, duration: Duration) -> Run<'_, Sleep> {
        self.run(tokio::time::sleep(duration))
    }

    /// Blocks the thread until the context is done. In a task, use
    /// [`done`](Self::done).
    ///
    /// It needs no runtime, and goes by real time even where tokio's is paused.
    /// It blocks for ever on a context that nothing ends.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    ///
    /// let (ctx, guard) = Context::background().with_cancel();
    /// let worker = std::thread::spawn(move || ctx.wait());
    /// guard.cancel();
    /// assert_eq!(worker.join().unwrap(), Error::Canceled);
    /// ```
    pub fn wait(&self) -> Error {
        wait::wait(&self.node_or_endless())
    }

    /// Calls `f` once when the context is done, unless the handle is stopped or
    /// dropped while the context is live. Use it to interrupt something that knows no
    /// contexts.
    ///
    /// `f` runs inside the call that cancels the context, so keep it short. If the
    /// context is already done, it runs at once. For a deadline it runs in a task
    /// of the current runtime, which must have timers enabled and must outlive the
    /// deadline; outside a runtime, a thread waits in place of the task. Callbacks
    /// with the same deadline share that task or thread. If the handle is stopped or
    /// dropped after the deadline and before the task has had its turn, `f` runs there.
    ///
    /// A callback may cancel other contexts, whose callbacks then run inside it. Past
    /// 16 such levels they run after it, but still inside the outermost cancel, so no
    /// chain overflows the stack.
    ///
    /// `f` runs with no lock held and may use the context. If it panics, the panic
    /// hook reports that and the cancel goes on.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::mpsc;
    ///
    /// let (ctx, guard) = ctxtree::Context::background().with_cancel();
    /// let (sender, inbox) = mpsc::channel();
    /// let _handle = ctx.after_done(move || sender.send("stop").unwrap());
    ///
    /// guard.cancel();
    /// assert_eq!(inbox.try_recv(), Ok("stop"));
    /// ```
    pub fn after_done(&self, f: impl FnOnce() + Send + 'static) -> AfterDone {
        AfterDone::new(self, Box::new(f))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn limited_to(&self, timeout: Duration, reason: Reason) -> (Context, CancelGuard) {
        self.guarded(Node::with_timeout(&self.node, timeout, reason))
    }

    fn limited_until(&self, deadline: Instant, reason: Reason) -> (Context, CancelGuard) {
        self.guarded(Node::with_deadline(
            &self.node,
            Some(deadline),
            reason,
            sync::now,
        ))
    }

    #[inline]
    fn guarded(&self, node: Up<Node>) -> (Context, CancelGuard) {
        (self.with_node(node.clone()), CancelGuard::new(node))
    }

    #[inline]
    pub(crate) fn with_node(&self, node: Up<Node>) -> Context {
        let values = self.values.clone();
        Context { node, values }
    }

    /// For a context that nothing can end, a node that nobody will cancel.
    pub(crate) fn node_or_endless(&self) -> Up<Node> {
        match self.node.get() {
            Some(_) => self.node.clone(),
            None => Node::child(&self.node, Location::caller()),
        }
    }
}

// A panic cannot leave the tree half changed, and values are only ever read.
impl UnwindSafe for Context {}
impl RefUnwindSafe for Context {}
