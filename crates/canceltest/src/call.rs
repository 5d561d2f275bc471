//! Polls one future for a [`Cut`](crate::Cut), and says when its point has come.

use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use tokio::time::Instant;

use crate::budget::{self, Spending};
use crate::leftovers::{Leftovers, QUIET_TURNS};
use crate::point::{Moment, Point};
use crate::run::{Cancel, Means, Run, Tracing, Wait};
use crate::spy::PollFn;
use crate::task::Task;
use crate::trace::Trace;

pub(crate) enum Event {
    Finished,
    /// Cancel it now.
    Cut,
}

pub(crate) struct Call {
    run: Run,
    number: usize,
    means: Means,
    caller: &'static Location<'static>,
    task: Task,
    leftovers: Leftovers,
    turns_to_skip: usize,
    polls: usize,
    waits_in_tokio: bool,
    is_traced: bool,
    is_cut: bool,
}

impl Call {
    pub fn new(run: &Run, means: Means, caller: &'static Location<'static>) -> Call {
        let leftovers = Leftovers::new(run);
        let mut state = run.state();
        state.calls += 1;
        Call {
            run: run.clone(),
            number: state.calls,
            means,
            caller,
            task: Task::default(),
            leftovers,
            turns_to_skip: if run.starts_late() { QUIET_TURNS } else { 0 },
            polls: 0,
            waits_in_tokio: false,
            is_traced: false,
            is_cut: false,
        }
    }

    pub fn poll(&mut self, cx: &mut Context, future: PollFn) -> Poll<Event> {
        if self.turns_to_skip > 0 {
            self.turns_to_skip -= 1;
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        if !self.task.is_due(cx) {
            return Poll::Pending;
        }
        let Some(index) = self.count_poll() else {
            return Poll::Pending;
        };
        let moment = match self.run.0.point {
            Some(point) if point.poll == index && !self.is_cut => Some(point.moment),
            _ => None,
        };
        let _lowered = match moment {
            Some(moment @ Moment::Unpolled) if self.polls == 0 => return self.cut(moment),
            Some(moment @ Moment::Woken) if self.polls > 0 => return self.cut(moment),
            Some(Moment::Ready { after }) => budget::lower_to(after),
            _ => None,
        };
        match (self.poll_future(index, future), moment) {
            (Poll::Ready(()), _) => Poll::Ready(Event::Finished),
            (_, Some(moment @ (Moment::Waiting | Moment::Ready { .. }))) => self.cut(moment),
            _ => Poll::Pending,
        }
    }

    /// Call it once the future has been dropped.
    pub async fn end(mut self) {
        if self.is_cut {
            self.leftovers.after_future();
            if let Some(problem) = self.leftovers.find().await {
                self.run.state().leftovers.get_or_insert(problem);
            }
        }
    }

    /// The index of the poll that is about to begin, or `None` past the limit.
    fn count_poll(&mut self) -> Option<usize> {
        let options = &self.run.0.options;
        self.run.0.activity.fetch_add(1, Relaxed);
        let index = match options.every_call {
            true => self.polls,
            false => self.run.0.polls.fetch_add(1, Relaxed),
        };
        if index > options.limit {
            let mut state = self.run.state();
            state.overran = true;
            state.wake_supervisor();
            return None;
        }
        Some(index)
    }

    fn poll_future(&mut self, index: usize, future: PollFn) -> Poll<()> {
        let (is_survey, is_traced) = (self.run.0.is_survey, self.is_worth_tracing(index));
        let (mut trace, mut spending) = (None, None);
        let mut traced = |cx: &mut Context| match is_traced {
            true => keep(Trace::capture(cx, future), &mut trace),
            false => future(cx),
        };
        self.leftovers.before_future();
        let poll = match is_survey {
            true => {
                (self.task).poll(&mut |cx| keep(budget::measure(cx, &mut traced), &mut spending))
            }
            false => self.task.poll(&mut traced),
        };
        self.leftovers.after_future();

        if poll.is_pending() {
            self.run.0.waits.fetch_add(1, Relaxed);
        }
        if let Some(spending) = spending {
            self.note_step(index, poll.is_pending(), spending);
        }
        if is_traced || self.is_traced {
            self.note_wait(trace);
        }
        self.is_traced = is_traced;
        self.polls += 1;
        poll
    }

    fn is_worth_tracing(&self, index: usize) -> bool {
        let leads_to = |point: Point| match point.moment {
            Moment::Woken => index + 1 == point.poll,
            _ => index == point.poll,
        };
        match self.run.0.tracing {
            Tracing::Off => false,
            Tracing::AtCut => {
                index == self.run.0.options.limit || self.run.0.point.is_some_and(leads_to)
            }
            Tracing::Always => true,
        }
    }

    /// Calls share an index if each counts its own polls, so this adds to what is known.
    fn note_step(&mut self, index: usize, waited: bool, spending: Spending) {
        let mut state = self.run.state();
        if state.steps.len() <= index {
            state.steps.resize_with(index + 1, Default::default);
        }
        // With no budget it would stay where it was woken, and that is a cut already.
        let ready = usize::from(self.waits_in_tokio)..spending.units;
        self.waits_in_tokio = spending.waits_in_tokio;
        state.awaits += ready.len() + usize::from(waited);
        let step = &mut state.steps[index];
        step.began |= self.polls == 0;
        step.resumed |= self.polls > 0;
        step.waited |= waited;
        step.spawned_beside_others |= self.leftovers.has_tasks_beside_others();
        step.ready = match step.ready.is_empty() {
            true => ready,
            false => step.ready.start.min(ready.start)..step.ready.end.max(ready.end),
        };
    }

    fn note_wait(&self, trace: Option<Trace>) {
        let mut state = self.run.state();
        let earlier = state.waiting.remove(&self.number);
        if let Some(trace) = trace {
            let wait = Wait {
                last_seen: trace.last_seen().or_else(|| earlier?.last_seen),
                trace,
                caller: self.caller,
            };
            state.waiting.insert(self.number, wait);
        }
    }

    fn cut(&mut self, moment: Moment) -> Poll<Event> {
        self.is_cut = true;
        // What its destructors start is the future's too.
        self.leftovers.before_future();
        let mut state = self.run.state();
        let cancel = Cancel {
            means: self.means,
            moment,
            waits: match self.run.0.options.every_call {
                true => self.polls,
                false => self.run.0.waits.load(Relaxed),
            },
            at: Instant::now(),
            wait: state.waiting.get(&self.number).cloned(),
        };
        state.cancel.get_or_insert(cancel);
        Poll::Ready(Event::Cut)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.run.state().waiting.remove(&self.number);
    }
}

fn keep<T>((poll, finding): (Poll<()>, T), slot: &mut Option<T>) -> Poll<()> {
    *slot = Some(finding);
    poll
}
