//! The tasks of a server: one for each connection, and one for each HTTP/2 stream.
//!
//! While a client is not reading, hyper does not poll the response's body, so the body
//! cannot end itself. It is the task around it that has to go, which closes an HTTP/1.1
//! connection and resets an HTTP/2 stream.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::task::{self, Poll};
use std::time::Duration;

use super::count::Count;
use super::cutoff::Cutoff;
use crate::context::Context;

/// How long the layer's last word has to reach a client that is reading.
pub(super) const FLUSH: Duration = Duration::from_millis(100);

tokio::task_local! {
    /// The responses that this task is sending. Nested layers each add one.
    static SENDING: RefCell<Vec<(Weak<()>, Cutoff)>>;
}

/// While this lives, the task that made it is dropped soon after the cut-off.
pub(super) struct ReaderLimit {
    _sending: Arc<()>,
}

/// `None` in a task of some other server.
pub(super) fn limit_reader(cutoff: &Cutoff) -> Option<ReaderLimit> {
    let add = |sending: &RefCell<Vec<_>>| {
        let _sending = Arc::new(());
        let entry = (Arc::downgrade(&_sending), cutoff.later_by(FLUSH));
        sending.borrow_mut().push(entry);
        ReaderLimit { _sending }
    };
    SENDING.try_with(add).ok()
}

fn a_reader_is_overdue(cx: &mut task::Context<'_>) -> bool {
    SENDING.with(|sending| {
        let mut sending = sending.borrow_mut();
        sending.retain(|(limit, _)| limit.strong_count() > 0);
        let mut cutoffs = sending.iter_mut().map(|(_, cutoff)| cutoff);
        cutoffs.any(|cutoff| cutoff.poll(cx).is_ready())
    })
}

#[derive(Clone)]
pub(super) struct Tasks {
    /// Every task is dropped when this ends.
    pub(super) open: Context,
    pub(super) count: Count,
}

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Tasks {
    fn execute(&self, task: F) {
        let (open, counted) = (self.open.clone(), self.count.add());
        let limited = async {
            let mut task = pin!(task);
            poll_fn(|cx| match task.as_mut().poll(cx) {
                Poll::Pending if !a_reader_is_overdue(cx) => Poll::Pending,
                _ => Poll::Ready(()),
            })
            .await;
        };
        tokio::spawn(async move {
            _ = open.run(SENDING.scope(RefCell::default(), limited)).await;
            drop(counted);
        });
    }
}
