//! Starts a check's own tasks without making the learner wait for the compiler.

use std::pin::Pin;

use tokio::task::JoinHandle;

/// `tokio::spawn`, which would otherwise be compiled again for each future in every verdict.
pub fn spawn(task: impl Future<Output = ()> + Send + 'static) -> JoinHandle<()> {
    spawn_boxed(Box::pin(task))
}

fn spawn_boxed(task: Pin<Box<dyn Future<Output = ()> + Send>>) -> JoinHandle<()> {
    tokio::spawn(task)
}
