//! Polls a future by hand, with a waker that keeps count.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

pub use canceltest::harness::Task;

use crate::trace::Followed;

/// A future and the task that it believes it runs in.
pub struct Polled<'a, T> {
    future: Pin<Box<dyn Future<Output = T> + 'a>>,
    task: Task,
    followed: Followed,
}

impl<'a, T> Polled<'a, T> {
    /// Takes the future without polling it.
    pub fn new(future: impl Future<Output = T> + 'a) -> Self {
        Polled {
            future: Box::pin(future),
            task: Task::default(),
            followed: Followed::new(),
        }
    }

    /// Polls once, woken or not.
    pub fn poll(&mut self) -> Poll<T> {
        let mut poll = Poll::Pending;
        let _ = poll_in(&mut self.task, self.followed, &mut |cx| {
            poll = self.future.as_mut().poll(cx);
            match poll {
                Poll::Ready(_) => Poll::Ready(()),
                Poll::Pending => Poll::Pending,
            }
        });
        poll
    }

    /// The task of the next poll.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Gives later polls another waker, as happens when a future moves to another task.
    /// Returns the task that it left.
    pub fn move_to_new_task(&mut self) -> Task {
        std::mem::take(&mut self.task)
    }

    /// Drops the future and returns its task.
    pub fn cancel(self) -> Task {
        self.followed.cancelled();
        self.task
    }
}

fn poll_in(
    task: &mut Task,
    followed: Followed,
    future: &mut dyn FnMut(&mut Context) -> Poll<()>,
) -> Poll<()> {
    task.poll(&mut |cx| followed.poll(cx, future))
}

/// A future whose output goes elsewhere. Code that takes one, and returns a [`Boxed`], is compiled
/// once here and not again for every verdict.
pub(crate) type Erased<'a> = Pin<&'a mut (dyn Future<Output = ()> + 'a)>;
pub(crate) type Boxed<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// Lends `future` to `drive`, and returns its output if `drive` got it to its end.
pub(crate) async fn output_of<T>(
    future: impl Future<Output = T>,
    drive: &dyn Fn(Erased) -> Boxed,
) -> Option<T> {
    let mut output = None;
    drive(pin!(async { output = Some(future.await) })).await;
    output
}

/// Awaits `future`, or returns its mark in the trace if `limit` comes first.
///
/// The future is polled only when its own waker was called. Under `tokio::time::timeout` the
/// limit's wake-up would poll it once more, and so hide a wake-up that it lost.
pub(crate) async fn until(mut future: Erased<'_>, mut limit: Erased<'_>) -> Result<(), Followed> {
    let (mut task, followed) = (Task::default(), Followed::new());
    poll_fn(|cx| {
        let future = &mut |cx: &mut Context| future.as_mut().poll(cx);
        if task.is_due(cx) && poll_in(&mut task, followed, future).is_ready() {
            return Poll::Ready(Ok(()));
        }
        limit.as_mut().poll(cx).map(|()| Err(followed))
    })
    .await
}
