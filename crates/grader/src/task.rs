//! Starts a check's own tasks without making the learner wait for the compiler.

use std::future::poll_fn;
use std::pin::Pin;

use tokio::task::JoinHandle;

use crate::trace::Followed;

/// `tokio::spawn`, which would otherwise be compiled again for each future in every verdict.
pub fn spawn(task: impl Future<Output = ()> + Send + 'static) -> JoinHandle<()> {
    spawn_boxed(Box::pin(task))
}

fn spawn_boxed(mut task: Pin<Box<dyn Future<Output = ()> + Send>>) -> JoinHandle<()> {
    let followed = Followed::new();
    tokio::spawn(poll_fn(move |cx| {
        followed.poll(cx, &mut |cx| task.as_mut().poll(cx))
    }))
}
