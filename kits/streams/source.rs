//! A stream whose items arrive at set times, and which records how it is used.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::io::ErrorKind;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::Stream;
use grader::scenarios::Draw;
use grader::time::elapsed;
use tokio::time::{Instant, Sleep, sleep};
use tokio_util::sync::CancellationToken;

pub struct Source<T> {
    /// `None` is the end. Without one, the stream is silent after its last item.
    coming: VecDeque<(Duration, Option<T>)>,
    has_ended: bool,
    timer: Pin<Box<Sleep>>,
    stop: CancellationToken,
    /// If it gives an item at this time, it cancels `stop` in the same poll, as another thread may.
    pub(crate) cancels_at: Option<Duration>,
    usage: Shared<Usage>,
}

#[derive(Default)]
pub(crate) struct Usage {
    pub taken: Vec<Taken>,
    pub dropped_at: Option<Duration>,
}

pub(crate) struct Taken {
    pub at: Duration,
    pub was_stopped: bool,
}

impl<T> Source<T> {
    pub(crate) fn new(
        coming: impl IntoIterator<Item = (Duration, Option<T>)>,
        stop: &CancellationToken,
    ) -> (Source<T>, Shared<Usage>) {
        let usage = Shared::default();
        let source = Source {
            coming: VecDeque::from_iter(coming),
            has_ended: false,
            timer: Box::pin(sleep(Duration::ZERO)),
            stop: stop.clone(),
            cancels_at: None,
            usage: usage.clone(),
        };
        (source, usage)
    }
}

impl<T: Unpin> Stream for Source<T> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        assert!(
            !self.has_ended,
            "the stream was asked for an item after it had returned `None`"
        );
        let Some(&(arrives, _)) = self.coming.front() else {
            return Poll::Pending;
        };
        let at = elapsed();
        if at < arrives {
            self.timer.as_mut().reset(Instant::now() + (arrives - at));
            ready!(self.timer.as_mut().poll(cx));
        }
        let item = self.coming.pop_front().and_then(|(_, item)| item);
        self.has_ended = item.is_none();
        if item.is_some() {
            let was_stopped = self.stop.is_cancelled();
            self.usage.get().taken.push(Taken { at, was_stopped });
            if self.cancels_at == Some(at) {
                self.stop.cancel();
            }
        }
        Poll::Ready(item)
    }
}

impl<T> Drop for Source<T> {
    fn drop(&mut self) {
        self.usage.get().dropped_at = Some(elapsed());
    }
}

/// A record that a fixture writes and a check reads.
#[derive(Default)]
pub(crate) struct Shared<T>(Arc<Mutex<T>>);

impl<T> Shared<T> {
    pub fn get(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Shared(self.0.clone())
    }
}

/// Up to `most` times in order, often several in one instant, and now and then a burst of 150.
pub(crate) fn arrivals(draw: &mut Draw, most: usize) -> Vec<Duration> {
    let (mut times, mut now) = (Vec::new(), Duration::ZERO);
    for _ in 0..draw.size(most) {
        if !draw.one_in(3) {
            now += draw.delay();
        }
        times.push(now);
    }
    if draw.one_in(20) {
        times.extend([now; 150]);
    }
    times
}

/// The kinds that code is likely to retry, skip or take for an end come first.
pub(crate) const ERROR_KINDS: [ErrorKind; 39] = {
    use ErrorKind::*;
    [
        Other,
        Interrupted,
        WouldBlock,
        TimedOut,
        UnexpectedEof,
        NotFound,
        AlreadyExists,
        BrokenPipe,
        ConnectionReset,
        ConnectionAborted,
        ConnectionRefused,
        InvalidData,
        InvalidInput,
        NotConnected,
        PermissionDenied,
        WriteZero,
        Unsupported,
        OutOfMemory,
        AddrInUse,
        AddrNotAvailable,
        HostUnreachable,
        NetworkUnreachable,
        NetworkDown,
        NotADirectory,
        IsADirectory,
        DirectoryNotEmpty,
        ReadOnlyFilesystem,
        StaleNetworkFileHandle,
        StorageFull,
        NotSeekable,
        QuotaExceeded,
        FileTooLarge,
        ResourceBusy,
        ExecutableFileBusy,
        Deadlock,
        CrossesDevices,
        TooManyLinks,
        InvalidFilename,
        ArgumentListTooLong,
    ]
};

/// The values of a list: one of `edges`, the value before, or the `ordinary` one for that place.
pub(crate) fn values<T: Clone>(
    draw: &mut Draw,
    count: usize,
    ordinary: fn(usize) -> T,
    edges: &[T],
) -> Vec<T> {
    let mut values = Vec::from_iter((0..count).map(ordinary));
    // A choice for each item of a burst would make shrinking slow.
    for place in 0..count.min(8) {
        match draw.index(4) {
            2 if place > 0 => values[place] = values[place - 1].clone(),
            3 => values[place] = edges[draw.index(edges.len())].clone(),
            _ => {}
        }
    }
    values
}

/// For a scene. It is empty if every value is `ordinary`, and leaves out those after the last that is not.
pub(crate) fn told_values<T: PartialEq + Debug>(
    name: &str,
    values: &[T],
    ordinary: fn(usize) -> T,
) -> String {
    match (0..values.len()).rfind(|place| values[*place] != ordinary(*place)) {
        Some(last) => format!(" The {name} began with {:?}.", &values[..=last]),
        None => String::new(),
    }
}

/// Times for a scene, with a run of equal ones told once: "one at 1s, 3 at 2s".
pub(crate) fn told(times: &[Duration]) -> String {
    let runs = times.chunk_by(|a, b| a == b).map(|run| match run {
        [only] => format!("one at {only:?}"),
        _ => format!("{} at {:?}", run.len(), run[0]),
    });
    match times {
        [] => "none".to_owned(),
        _ => Vec::from_iter(runs).join(", "),
    }
}
