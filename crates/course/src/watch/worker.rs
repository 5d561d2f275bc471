//! The thread that grades, one answer at a time.

use std::mem;
use std::sync::mpsc::{self, Sender};
use std::thread::Scope;

use anyhow::Result;
use grading::answer::Answer;
use grading::catalogue::Course;
use grading::process::Stop;
use grading::verdict::Verdict;
use grading::{CargoOutput, Grader, Profile, Toolchain};

use super::state::{Event, Job};

/// Dropping it stops the run in progress, and ends the thread.
pub struct Worker {
    jobs: Sender<(Job, Answer, Stop)>,
    running: Stop,
}

impl Worker {
    pub fn start<'scope, 'a>(
        scope: &'scope Scope<'scope, 'a>,
        course: &'a Course,
        mut toolchain: Toolchain,
        events: Sender<Event>,
    ) -> Worker {
        let (jobs, queue) = mpsc::channel::<(Job, Answer, Stop)>();
        scope.spawn(move || {
            for (job, answer, stop) in queue {
                let mut attempt = || -> Result<Verdict> {
                    loop {
                        if !toolchain.is_intact() {
                            let _ = events.send(Event::Rebuilding(job));
                            let (root, quiet) = (&course.root, CargoOutput::Nothing);
                            toolchain = Toolchain::build_with(root, Profile::Course, quiet, &stop)?;
                        }
                        let grader = Grader::alone(&toolchain, stop.clone());
                        let exercise = &course.exercises[job.exercise];
                        match grader.recall_or_grade(exercise, answer.clone()) {
                            Err(_) if !toolchain.is_intact() => {}
                            graded => return graded,
                        }
                    }
                };
                let graded = attempt().map_err(|error| format!("{error:#}"));
                let _ = events.send(Event::Graded(job, graded));
            }
        });
        let running = Stop::default();
        Worker { jobs, running }
    }

    /// Displaces the run in progress.
    pub fn grade(&mut self, job: Job, answer: Answer) {
        mem::take(&mut self.running).ask();
        let _ = self.jobs.send((job, answer, self.running.clone()));
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.running.ask();
    }
}
