//! Turns the requests to stop this process into the end of a context.

use std::io;

use ctxtree::Context;

#[cfg(unix)]
pub fn until_stopped(parent: &Context) -> io::Result<Context> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    Ok(until(parent, async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
        }
    }))
}

#[cfg(not(unix))]
pub fn until_stopped(parent: &Context) -> io::Result<Context> {
    Ok(until(parent, tokio::signal::ctrl_c()))
}

fn until(parent: &Context, signal: impl Future + Send + 'static) -> Context {
    let (ctx, guard) = parent.with_cancel();
    tokio::spawn(async move {
        signal.await;
        guard.cancel_with("the process was told to stop");
    });
    ctx
}
