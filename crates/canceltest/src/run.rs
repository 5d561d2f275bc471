//! One run of a test: where it is to cancel, and what has happened so far.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::ops::Range;
use std::panic::Location;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Poll, Waker};

use tokio::time::Instant;

use crate::failure::Problem;
use crate::leftovers::Threads;
use crate::point::{Moment, Point};
use crate::trace::Trace;
use crate::{Cut, Options};

/// One run of a test, from a [`Round`](crate::harness::Round).
#[derive(Clone, Debug)]
pub struct Run(pub(crate) Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    pub options: Options,
    pub point: Option<Point>,
    pub is_survey: bool,
    pub tracing: Tracing,
    /// Rises whenever the test, or a future under its `Cut`, does something.
    pub activity: AtomicUsize,
    pub unseen_ticks: AtomicU32,
    /// Of all futures under the `Cut`.
    pub polls: AtomicUsize,
    pub waits: AtomicUsize,
    pub threads: Arc<Threads>,
    state: Mutex<State>,
}

/// Which polls capture backtraces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tracing {
    Off,
    AtCut,
    Always,
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub calls: usize,
    /// Filled by a survey, with an entry for each poll.
    pub steps: Vec<Step>,
    /// How many of the survey's awaits could be cut.
    pub awaits: usize,
    pub cancel: Option<Cancel>,
    /// Where each unfinished call waits, by its number. Only traced polls are here.
    pub waiting: BTreeMap<usize, Wait>,
    /// Where the test itself waits.
    pub test_waits: Trace,
    pub leftovers: Option<Problem>,
    pub overran: bool,
    /// Woken by an overrun, and by each tick of the watchdog.
    pub supervisor: Option<Waker>,
}

/// What one poll of the survey did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    pub began: bool,
    pub resumed: bool,
    /// The budgets with which it would stop at an await that is ready.
    pub ready: Range<usize>,
    pub waited: bool,
    pub spawned_beside_others: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Cancel {
    pub means: Means,
    pub moment: Moment,
    pub waits: usize,
    pub at: Instant,
    /// `None` if the poll that led there was not traced.
    pub wait: Option<Wait>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Means {
    Drop,
    Signal,
}

#[derive(Clone, Debug)]
pub(crate) struct Wait {
    pub trace: Trace,
    /// Where it last touched its waker, in this poll or an earlier one.
    pub last_seen: Option<Trace>,
    /// Where the test gave the future to its `Cut`.
    pub caller: &'static Location<'static>,
}

impl Run {
    pub(crate) fn new(options: Options, point: Option<Point>, tracing: Tracing) -> Run {
        Run(Arc::new(Shared::new(options, point, tracing)))
    }

    pub(crate) fn survey(options: Options, tracing: Tracing) -> Run {
        let last = options
            .endless
            .map(|waits| Point::new(waits - 1, Moment::Waiting));
        Run(Arc::new(Shared {
            is_survey: true,
            ..Shared::new(options, last, tracing)
        }))
    }

    /// What to give the test.
    pub fn cut(&self) -> Cut {
        Cut(self.clone())
    }

    /// If a future was cancelled: at what moment, and how many waits had begun by then.
    pub fn cancelled(&self) -> Option<(Moment, usize)> {
        let state = self.state();
        state.cancel.as_ref().map(|it| (it.moment, it.waits))
    }

    /// Finishes if a future passes the [limit](Options::limit). That future is never polled
    /// again, so race the test against this.
    pub async fn overrun(&self) {
        poll_fn(|cx| {
            let mut state = self.state();
            let supervisor = state.supervisor.get_or_insert_with(|| cx.waker().clone());
            supervisor.clone_from(cx.waker());
            match state.overran {
                true => Poll::Ready(()),
                false => Poll::Pending,
            }
        })
        .await;
    }

    pub(crate) fn point(&self) -> Option<Point> {
        self.0.point
    }

    pub(crate) fn starts_late(&self) -> bool {
        self.0.point == Some(Point::LATE)
    }

    /// No code of the test's runs under this lock.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap()
    }
}

impl Shared {
    fn new(options: Options, point: Option<Point>, tracing: Tracing) -> Shared {
        Shared {
            options,
            point,
            is_survey: false,
            tracing,
            activity: AtomicUsize::new(0),
            unseen_ticks: AtomicU32::new(0),
            polls: AtomicUsize::new(0),
            waits: AtomicUsize::new(0),
            threads: Arc::default(),
            state: Mutex::default(),
        }
    }
}

impl State {
    pub fn wake_supervisor(&self) {
        if let Some(supervisor) = &self.supervisor {
            supervisor.wake_by_ref();
        }
    }
}
