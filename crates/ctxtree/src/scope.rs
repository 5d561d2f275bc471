//! Tasks that end together.

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use tokio::sync::Semaphore;
use tokio::task::{JoinError, JoinSet};

use crate::cause::Cause;
use crate::context::Context;
use crate::error::Error;
use crate::guard::CancelGuard;

type Panic = Box<dyn Any + Send>;

/// A group of tasks under one context, like Go's `errgroup`. Made by
/// [`Context::scope`].
///
/// The first task to fail or panic cancels the scope's context. Awaiting the scope
/// returns only when all tasks have ended. Dropping it cancels the context and
/// aborts the tasks, each at its next `.await`; a drop cannot wait for that.
///
/// No task starts once the scope's context is done. If a task was skipped for that
/// reason, or the context had ended before the scope was awaited, the scope fails with
/// the context's error. So `E` needs `From<ctxtree::Error>`, unless it is a string.
///
/// A cancel is a request. A task sees it through the context that it is given, so
/// wrap what it waits for in [`Context::run`]. The scope keeps every task's output
/// until it is awaited.
///
/// # Examples
///
/// ```
/// use ctxtree::Context;
/// use std::future::pending;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let mut scope = Context::background().scope::<(), anyhow::Error>();
/// scope.spawn(|ctx| async move { Ok(ctx.run(pending()).await?) });
/// scope.spawn(|_ctx| async { anyhow::bail!("no such user") });
///
/// assert_eq!(scope.await.unwrap_err().to_string(), "no such user");
/// # }
/// ```
#[must_use = "dropping a scope aborts its tasks"]
pub struct Scope<T, E> {
    shared: Arc<Shared>,
    limit: usize,
    /// Each task returns its place in the order of spawning.
    tasks: JoinSet<(usize, Outcome<T, E>)>,
    outputs: Vec<Option<T>>,
    skipped: bool,
    error: Option<E>,
    panic: Option<Panic>,
}

struct Shared {
    context: Context,
    guard: CancelGuard,
    permits: Option<Semaphore>,
    /// The place of the task that failed first.
    failed: OnceLock<usize>,
}

enum Outcome<T, E> {
    Returned(Result<T, E>),
    Panicked(Panic),
    Skipped,
}

impl Context {
    /// A [`Scope`] whose tasks run under a child of this context.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mut scope = ctxtree::Context::background().scope::<u32, ctxtree::Error>();
    /// for n in 1..=3 {
    ///     scope.spawn(move |_ctx| async move { Ok(n * n) });
    /// }
    /// assert_eq!(scope.await, Ok(vec![1, 4, 9]));
    /// # }
    /// ```
    #[track_caller]
    pub fn scope<T, E>(&self) -> Scope<T, E> {
        self.scope_with_limit(usize::MAX)
    }

    /// A [`Scope`] that runs at most `limit` tasks at a time. The others wait their
    /// turn, and never start if the context ends or a task fails in the meantime.
    ///
    /// # Panics
    ///
    /// If `limit` is zero.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::time::Duration;
    /// use tokio::time::Instant;
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let start = Instant::now();
    /// let mut scope = ctxtree::Context::background().scope_with_limit(2);
    /// for _ in 0..6 {
    ///     scope.spawn(|ctx| async move { ctx.sleep(Duration::from_secs(1)).await });
    /// }
    /// scope.await.unwrap();
    /// assert_eq!(start.elapsed(), Duration::from_secs(3));
    /// # }
    /// ```
    #[track_caller]
    pub fn scope_with_limit<T, E>(&self, limit: usize) -> Scope<T, E> {
        assert!(
            limit > 0,
            "a scope with a limit of 0 could never run a task"
        );
        let (context, guard) = self.with_cancel();
        let shared = Shared {
            context,
            guard,
            permits: (limit <= Semaphore::MAX_PERMITS).then(|| Semaphore::new(limit)),
            failed: OnceLock::new(),
        };
        Scope {
            shared: Arc::new(shared),
            limit,
            tasks: JoinSet::new(),
            outputs: Vec::new(),
            skipped: false,
            error: None,
            panic: None,
        }
    }
}

impl<T: Send + 'static, E: fmt::Display + Send + 'static> Scope<T, E> {
    /// The context that the tasks are given. It ends with the scope.
    ///
    /// After a failure, its cause quotes the first error.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mut scope = ctxtree::Context::background().scope::<(), &str>();
    /// scope.spawn(|_ctx| async { Err("no such user") });
    ///
    /// scope.context().done().await;
    /// let cause = scope.context().cause().unwrap();
    /// assert_eq!(cause.to_string(), "a task in the scope failed: no such user");
    /// # }
    /// ```
    pub fn context(&self) -> &Context {
        &self.shared.context
    }

    /// Spawns a task on the current runtime, and gives it the scope's context. If that
    /// is done by the task's turn, `task` is dropped and never called.
    ///
    /// With the feature `tracing`, the task runs in the span that is current here.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mut scope = ctxtree::Context::background().with_value(7_u8).scope();
    /// scope.spawn(|ctx| async move { ctx.value::<u8>().copied().ok_or("missing") });
    /// assert_eq!(scope.await, Ok(vec![7]));
    /// # }
    /// ```
    #[track_caller]
    pub fn spawn<F>(&mut self, task: impl FnOnce(Context) -> F + Send + 'static)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        // Or a scope that lives long would keep every finished task's memory.
        while let Some(joined) = self.tasks.try_join_next() {
            self.record(joined);
        }
        let (shared, place) = (self.shared.clone(), self.outputs.len());
        self.outputs.push(None);
        let task = async move { (place, shared.supervise(place, task).await) };
        #[cfg(feature = "tracing")]
        let task = tracing::Instrument::in_current_span(task);
        self.tasks.spawn(task);
    }

    /// Waits until fewer tasks than the limit are unfinished. Call it before each
    /// [`spawn`](Self::spawn) to keep a long input from piling up as waiting tasks.
    /// Leave the loop when the context is done: the scope then fails, so the rows that
    /// you left out cannot pass for a success.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: no task's result is lost.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mut scope = ctxtree::Context::background().scope_with_limit(8);
    /// for row in 0.. {
    ///     scope.ready().await;
    ///     if scope.context().is_done() {
    ///         break;
    ///     }
    ///     scope.spawn(move |_ctx| async move { if row == 100 { Err("bad row") } else { Ok(()) } });
    /// }
    /// assert_eq!(scope.await, Err("bad row"));
    /// # }
    /// ```
    pub async fn ready(&mut self) {
        self.join_until_fewer_than(self.limit).await;
    }

    /// Waits for every task, and returns their outputs in the order of spawning.
    /// `scope.await` does the same.
    ///
    /// # Errors
    ///
    /// The first error of a task. If there is none, the context's error, provided that a
    /// task was skipped or the context was already done when this wait began. If it ends
    /// during the wait, and every task still runs and succeeds, so does the scope.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: dropping the future drops the scope, which aborts the tasks
    /// and loses their outputs.
    ///
    /// # Panics
    ///
    /// If a task panicked, with that panic, once all the others have ended. Also if
    /// the runtime that ran a task was shut down under it.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mut scope = ctxtree::Context::background().scope::<_, ctxtree::Error>();
    /// scope.spawn(|_ctx| async { Ok("profile") });
    /// scope.spawn(|_ctx| async { Ok("orders") });
    /// assert_eq!(scope.join().await, Ok(vec!["profile", "orders"]));
    /// # }
    /// ```
    pub async fn join(self) -> Result<Vec<T>, E>
    where
        Error: Into<E>,
    {
        self.finish(|cause| cause.kind().into()).await
    }

    /// Like [`join`](Self::join), but with the context's [`Cause`] in place of its bare
    /// error. `E` needs `From<Cause>`.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe, as `join` is not.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let (ctx, guard) = ctxtree::Context::background().with_cancel();
    /// let mut scope = ctx.scope::<(), anyhow::Error>();
    /// guard.cancel_with("the client left");
    /// scope.spawn(|_ctx| async { unreachable!("it never starts") });
    /// assert_eq!(scope.with_cause().await.unwrap_err().to_string(), "the client left");
    /// # }
    /// ```
    pub async fn with_cause(self) -> Result<Vec<T>, E>
    where
        Cause: Into<E>,
    {
        self.finish(Cause::into).await
    }

    async fn finish(mut self, to_error: fn(Cause) -> E) -> Result<Vec<T>, E> {
        // The owner may have seen this too, and left work unspawned.
        let ended_early = self.context().is_done();
        self.join_until_fewer_than(1).await;
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        if ended_early || self.skipped {
            self.context().check_with_cause().map_err(to_error)?;
        }
        Ok(self.outputs.drain(..).flatten().collect())
    }

    async fn join_until_fewer_than(&mut self, count: usize) {
        while self.tasks.len() >= count
            && let Some(joined) = self.tasks.join_next().await
        {
            self.record(joined);
        }
    }

    fn record(&mut self, joined: Result<(usize, Outcome<T, E>), JoinError>) {
        let panic = match joined {
            Ok((place, Outcome::Returned(Ok(output)))) => {
                self.outputs[place] = Some(output);
                return;
            }
            Ok((place, Outcome::Returned(Err(error))))
                if self.shared.failed.get() == Some(&place) =>
            {
                self.error = Some(error);
                return;
            }
            Ok((_, Outcome::Returned(Err(_)))) => return,
            Ok((_, Outcome::Skipped)) => {
                self.skipped = true;
                return;
            }
            Ok((_, Outcome::Panicked(panic))) => panic,
            Err(lost) => Box::new(format!("a task in the scope was lost: {lost}")),
        };
        self.panic.get_or_insert(panic);
    }
}

impl Shared {
    /// Runs one task. A failure cancels the rest from here, and not from `join`,
    /// since the scope's owner may be busy with something else.
    async fn supervise<T, E: fmt::Display, F: Future<Output = Result<T, E>>>(
        &self,
        place: usize,
        task: impl FnOnce(Context) -> F,
    ) -> Outcome<T, E> {
        let _permit = match &self.permits {
            Some(permits) => match permits.acquire().await {
                Ok(permit) => Some(permit),
                Err(_) => return Outcome::Skipped,
            },
            None => None,
        };
        if self.context.is_done() {
            return Outcome::Skipped;
        }
        let mut work = pin!(async {
            let result = task(self.context.clone()).await;
            result.inspect_err(|error| self.fail(place, format_args!("failed: {error}")))
        });
        let caught = poll_fn(|cx| {
            catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(cx))).map_or_else(
                |panic| Poll::Ready(Outcome::Panicked(panic)),
                |poll| poll.map(Outcome::Returned),
            )
        });
        let outcome = caught.await;
        if let Outcome::Panicked(_) = outcome {
            self.fail(place, format_args!("panicked"));
        }
        outcome
    }

    fn fail(&self, place: usize, how: fmt::Arguments<'_>) {
        if *self.failed.get_or_init(|| place) == place {
            if let Some(permits) = &self.permits {
                permits.close();
            }
            self.guard.cancel_with(format!("a task in the scope {how}"));
        }
    }
}

/// See [`Scope::join`].
impl<T: Send + 'static, E: fmt::Display + Send + 'static> IntoFuture for Scope<T, E>
where
    Error: Into<E>,
{
    type Output = Result<Vec<T>, E>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.join())
    }
}

impl<T, E> Drop for Scope<T, E> {
    /// The tasks share the guard, so it must be told. `JoinSet` then aborts them.
    fn drop(&mut self) {
        self.shared.guard.cancel();
    }
}

impl<T, E> fmt::Debug for Scope<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope")
            .field("context", &self.shared.context)
            .field("tasks", &self.tasks.len())
            .finish_non_exhaustive()
    }
}
