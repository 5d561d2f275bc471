//! Decides where each run cancels, from what an uncancelled run did.

use std::collections::VecDeque;

use crate::Options;
use crate::point::{Moment, Point};
use crate::run::{Run, Step, Tracing};

/// One [`Run`] for each cut. Finish a run before you ask for the next.
///
/// The first is the survey, which is not cancelled and notes what each poll does. The cuts follow
/// with the plainest first: all that are [`Waiting`](Moment::Waiting), then
/// [`Woken`](Moment::Woken), then [`Ready`](Moment::Ready).
#[derive(Debug)]
pub struct Round {
    options: Options,
    pub(crate) tracing: Tracing,
    steps: Option<Vec<Step>>,
    queue: VecDeque<Point>,
    /// A wait past the survey's last. Chance, or an earlier cancel, can make a run longer.
    frontier: Option<Point>,
    previous: Option<Run>,
}

impl Round {
    /// A round whose runs capture no backtrace.
    pub fn new(options: &Options) -> Round {
        Round {
            options: *options,
            tracing: Tracing::Off,
            steps: None,
            queue: VecDeque::new(),
            frontier: None,
            previous: None,
        }
    }

    /// How often the survey waited.
    pub fn waits(&self) -> usize {
        let steps = self.steps.iter().flatten();
        steps.filter(|step| step.waited).count()
    }

    /// Starts again with the same cuts, and no survey.
    pub fn repeat(&mut self) {
        self.previous = None;
        self.plan();
    }

    /// Starts again with a new survey, which chance may take another way.
    pub fn restart(&mut self) {
        self.previous = None;
        self.steps = None;
    }

    fn plan(&mut self) {
        let steps = self.steps.as_deref().unwrap_or_default();
        let points = |moment, applies: fn(&Step) -> bool| {
            let polls = steps.iter().enumerate().filter(move |it| applies(it.1));
            polls.map(move |(poll, _)| Point::new(poll, moment))
        };
        self.queue = points(Moment::Waiting, |step| step.waited).collect();
        let next = self.queue.back().map_or(0, |last| last.poll + 1);
        let has_end = self.options.endless.is_none();
        self.frontier = has_end.then_some(Point::new(next, Moment::Waiting));
        self.queue.extend(self.frontier);
        self.queue.extend(points(Moment::Woken, |it| it.resumed));
        for (poll, step) in steps.iter().enumerate() {
            let moments = step.ready.clone().map(|after| Moment::Ready { after });
            self.queue
                .extend(moments.map(|moment| Point::new(poll, moment)));
        }
        if !self.options.allow_tasks && steps.first().is_some_and(|it| it.spawned_beside_others) {
            self.queue.push_back(Point::LATE);
        }
        if self.options.before_first_poll {
            self.queue.extend(points(Moment::Unpolled, |it| it.began));
        }
    }

    fn push_frontier(&mut self, reached: Point) {
        let poll = reached.poll + 1;
        let [waiting, woken] =
            [Moment::Waiting, Moment::Woken].map(|moment| Point::new(poll, moment));
        self.frontier = Some(waiting);
        self.queue.push_front(waiting);
        self.queue.push_back(woken);
    }
}

impl Iterator for Round {
    type Item = Run;

    fn next(&mut self) -> Option<Run> {
        match (self.previous.take(), self.frontier) {
            (Some(run), _) if self.steps.is_none() => {
                self.steps = Some(std::mem::take(&mut run.state().steps));
                self.plan();
            }
            (Some(run), Some(point)) if run.point() == Some(point) && run.cancelled().is_some() => {
                self.push_frontier(point);
            }
            _ => {}
        }
        let run = match self.steps {
            None => Run::survey(self.options, self.tracing),
            Some(_) => Run::new(self.options, Some(self.queue.pop_front()?), self.tracing),
        };
        self.previous = Some(run.clone());
        Some(run)
    }
}
