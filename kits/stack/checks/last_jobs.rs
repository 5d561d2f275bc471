//! Feeds the answer's queue, asks it to shut down, and notes what each job goes through.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::{BoxFuture, LocalBoxFuture, join};
use grader::heap::Mark;
use grader::scenarios::Draw;
use grader::time::{elapsed, millis, secs, settle, tasks_left, virtual_time_once};
use grader::{Outcome, ensure, scene};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

type Start<'a> = &'a dyn Fn(u32, CancellationToken) -> BoxFuture<'static, ()>;
/// Its last argument is the grace period and the time to clean up.
pub type Answer = for<'a> fn(
    &'a mut UnboundedReceiver<u32>,
    Start<'a>,
    CancellationToken,
    [Duration; 2],
) -> LocalBoxFuture<'a, usize>;

#[derive(Clone, Copy)]
struct Job {
    /// What the queue holds. Without it, that is the job's place in the scenario.
    number: Option<u32>,
    arrives: Duration,
    needs: Duration,
    cleans_up: Duration,
    /// It panics when it would have returned.
    panics: bool,
}

pub struct Scenario {
    /// In the order of their arrival, which is no later than the shutdown.
    jobs: Vec<Job>,
    shutdown: Duration,
    grace: Duration,
    clean_up: Duration,
    /// One more job arrives just after the shutdown.
    pub has_late_job: bool,
}

#[derive(Clone, Default)]
struct Life {
    token: Option<CancellationToken>,
    began: Option<Duration>,
    cancelled: Option<Duration>,
    finished: bool,
}

impl Scenario {
    /// Jobs that arrive at once, with the seconds that each needs to work and to clean up.
    pub fn of(jobs: &[(u64, u64)]) -> Scenario {
        let job = |&(needs, cleans_up): &(u64, u64)| Job {
            number: None,
            arrives: Duration::ZERO,
            needs: secs(needs),
            cleans_up: secs(cleans_up),
            panics: false,
        };
        Scenario {
            jobs: jobs.iter().map(job).collect(),
            shutdown: secs(1),
            grace: secs(10),
            clean_up: secs(2),
            has_late_job: false,
        }
    }

    /// The limits in seconds.
    pub fn with_limits(self, grace: u64, clean_up: u64) -> Scenario {
        Scenario {
            grace: secs(grace),
            clean_up: secs(clean_up),
            ..self
        }
    }

    fn tell(&self) -> String {
        let mut told = format!(
            "The shutdown came at {:?}, with a grace of {:?} and {:?} to clean up.",
            self.shutdown, self.grace, self.clean_up
        );
        for (number, job) in self.jobs.iter().enumerate() {
            told += &format!(
                " Job {number} arrived at {:?}, and needed {:?}, or {:?} after a cancel.",
                job.arrives, job.needs, job.cleans_up
            );
            if let Some(queued) = job.number {
                told += &format!(" Its number in the queue was {queued}.");
            }
            if job.panics {
                told += " It ended with a panic.";
            }
        }
        if self.has_late_job {
            told += " One more job arrived just after the shutdown.";
        }
        told
    }

    fn end_of(&self, job: Job) -> Duration {
        let (end, cancel) = (job.arrives + job.needs, self.shutdown + self.grace);
        if end <= cancel {
            end
        } else {
            cancel + job.cleans_up
        }
    }
}

pub fn any_scenario(draw: &mut Draw) -> Scenario {
    let (grace, clean_up, mut now) = (draw.delay(), draw.delay(), Duration::ZERO);
    // Or several jobs would seldom be cleaning up at once, one of them with a panic.
    let all_are_slow = draw.one_in(3);
    let jobs = Vec::from_iter((0..draw.size(4)).map(|_| {
        now += draw.delay();
        Job {
            number: draw.pick(&[None, None, Some(0), Some(u32::MAX)]),
            arrives: now,
            needs: match all_are_slow {
                true => secs(300_000),
                false => draw.delay() + if draw.one_in(3) { grace } else { secs(0) },
            },
            cleans_up: draw.delay(),
            panics: draw.one_in(if all_are_slow { 2 } else { 6 }),
        }
    }));
    Scenario {
        jobs,
        shutdown: now + draw.delay(),
        grace,
        clean_up,
        has_late_job: draw.one_in(2),
    }
}

async fn live(job: Job, stop: CancellationToken, life: Arc<Mutex<Life>>) {
    let end = elapsed() + job.needs;
    life.lock().unwrap().began = Some(elapsed());
    if timeout(job.needs, stop.cancelled()).await.is_ok() {
        life.lock().unwrap().cancelled = Some(elapsed());
        if elapsed() < end {
            sleep(job.cleans_up).await;
        }
    }
    life.lock().unwrap().finished = true;
    if job.panics {
        // Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new("the job panicked"));
    }
}

pub fn judge(answer: Answer, scenario: &Scenario) -> Outcome {
    scene(scenario.tell());
    virtual_time_once(async {
        let ((sender, mut queue), shutdown) = (unbounded_channel(), CancellationToken::new());
        let count = scenario.jobs.len();
        let lives = Vec::from_iter((0..=count).map(|_| Arc::new(Mutex::new(Life::default()))));
        let numbers = (0..)
            .zip(&scenario.jobs)
            .map(|(place, job)| job.number.unwrap_or(place));
        let numbers = Vec::from_iter(numbers.chain([count as u32]));
        let start = |number: u32, stop: CancellationToken| -> BoxFuture<'static, ()> {
            let is_new = |place: usize| lives[place].lock().unwrap().token.is_none();
            let place = (0..=count).find(|place| numbers[*place] == number && is_new(*place));
            let place = place.expect("`start` is called once for each job in the queue");
            let life = lives[place].clone();
            life.lock().unwrap().token = Some(stop.clone());
            match scenario.jobs.get(place) {
                Some(job) => Box::pin(live(*job, stop, life)),
                None => Box::pin(async {}),
            }
        };
        let feed = async {
            for (&number, job) in numbers.iter().zip(&scenario.jobs) {
                sleep(job.arrives - elapsed()).await;
                sender.send(number).unwrap();
            }
            sleep(scenario.shutdown - elapsed()).await;
            if count > 0 {
                settle().await;
            }
            grader::trace::cancel("the shutdown");
            shutdown.cancel();
            if scenario.has_late_job {
                sender.send(count as u32).unwrap();
            }
        };
        let serve = async {
            let limits = [scenario.grace, scenario.clean_up];
            let left = answer(&mut queue, &start, shutdown.clone(), limits).await;
            let lives = lives.iter().map(|life| life.lock().unwrap().clone());
            let stopped = |life: Life| {
                (
                    life.token.as_ref().is_some_and(|it| it.is_cancelled()),
                    life,
                )
            };
            (left, elapsed(), Vec::from_iter(lives.map(stopped)))
        };
        let ((), (left, at, seen)) = join(feed, serve).await;

        ensure!(
            !scenario.has_late_job
                || queue.try_recv() == Ok(count as u32)
                || at < scenario.shutdown,
            expected = "a job that arrives just after the shutdown stays in the queue",
            got = "it was taken",
            hint = "When a job and the shutdown are both ready, which does it see first?",
        );
        ensure!(
            !sender.is_closed(),
            expected = "the queue stays open",
            got = "it was closed",
            hint = "The queue belongs to the caller. What calls `close` on it?",
        );
        each_job_had_its_time(scenario, &seen, at)?;
        let give_up = scenario.shutdown + scenario.grace + scenario.clean_up;
        let ends = Vec::from_iter(scenario.jobs.iter().map(|job| scenario.end_of(*job)));
        let last_end = ends
            .iter()
            .fold(scenario.shutdown, |last, end| last.max(*end));
        let right_at = last_end.min(give_up);
        ensure!(
            at == right_at,
            expected = "it returns at {right_at:?}",
            got = "it returned at {at:?}",
            hint = "Does each wait end when the last job does, and also at its own limit?",
        );
        // A job that ends in the last instant may count or not.
        let stuck = ends.iter().filter(|end| **end > give_up).count();
        let ties = ends.iter().filter(|end| **end == give_up).count();
        ensure!(
            (stuck..=stuck + ties).contains(&left),
            expected = "it returns {stuck}",
            got = "it returned {left}",
            hint = "At which moment are the jobs counted?",
        );
        sleep(secs(400_000)).await;
        ensure!(
            tasks_left().await == 0,
            expected = "no task is left once every job has ended",
            got = "a task was still alive",
            hint = "What ends the tasks that it spawned besides the jobs?",
        );
        Ok(())
    })
}

/// Beside each life is whether its token was cancelled when the answer returned.
fn each_job_had_its_time(scenario: &Scenario, seen: &[(bool, Life)], at: Duration) -> Outcome {
    let cancel = scenario.shutdown + scenario.grace;
    for (number, (job, (is_stopped, life))) in scenario.jobs.iter().zip(seen).enumerate() {
        let (arrives, began) = (job.arrives, life.began);
        ensure!(
            began == Some(arrives),
            expected = "job {number} begins at {arrives:?}",
            got = "it began at {began:?}",
            hint = "Does anything make it wait for an earlier job?",
        );
        let cancelled = life.cancelled.unwrap_or(cancel);
        ensure!(
            cancelled == cancel,
            expected = "job {number} is not told to stop before or after {cancel:?}",
            got = "its token was cancelled at {cancelled:?}",
            hint = "Which token do the jobs get, and from when does the grace period count?",
        );
        ensure!(
            *is_stopped || at < cancel || arrives + job.needs <= cancel,
            expected = "the token of job {number} is cancelled at {cancel:?}",
            got = "it was still not cancelled at {at:?}",
            hint = "What happens when the grace period is over?",
        );
        let end = scenario.end_of(*job);
        ensure!(
            life.finished || end >= at,
            expected = "job {number} finishes at {end:?}",
            got = "it was dropped before that",
            hint = "A job needs time to clean up after its cancel. What dropped it?",
        );
    }
    Ok(())
}

/// The shutdown comes while `serve` is not waiting: before the call, or inside a `start`.
pub fn full_queue(answer: Answer, started: u32) -> Outcome {
    scene(match started {
        0 => "The shutdown came before `serve` was called, with a job in the queue.".to_owned(),
        _ => format!(
            "The queue held {started} jobs that never end, all with the number 0. The shutdown came during the last call of `start`, and then one more job arrived."
        ),
    });
    virtual_time_once(async {
        let ((sender, mut queue), shutdown) = (unbounded_channel(), CancellationToken::new());
        let shut_down = || {
            shutdown.cancel();
            let _ = sender.send(started);
        };
        (0..started).for_each(|_| sender.send(0).unwrap());
        if started == 0 {
            shut_down();
        }
        let calls = Cell::new(0);
        let start = |_, _| -> BoxFuture<'static, ()> {
            calls.set(calls.get() + 1);
            if calls.get() == started {
                shut_down();
            }
            Box::pin(std::future::pending())
        };
        let serve = answer(&mut queue, &start, shutdown.clone(), [secs(1); 2]);
        let (left, at) = (timeout(secs(60), serve).await.ok(), elapsed());
        ensure!(
            shutdown.is_cancelled(),
            expected = "every job in the queue is started",
            got = "some were not",
            hint = "Does anything skip a job, or make it wait for an earlier job?",
        );
        ensure!(
            queue.try_recv() == Ok(started),
            expected = "a job stays in the queue once `shutdown` is cancelled",
            got = "it was taken",
            hint = "Is `shutdown` checked before every job that is taken?",
        );
        let right_at = secs(if started == 0 { 0 } else { 2 });
        ensure!(
            left == Some(started as usize) && at == right_at,
            expected = "it returns {started} at {right_at:?}",
            got = "{left:?} at {at:?}",
            hint = "Is every job counted, and does each wait end at its limit?",
        );
        Ok(())
    })
}

pub fn long_run(answer: Answer) -> Outcome {
    scene("It ran 1,000 short jobs, one after another, with no shutdown.");
    virtual_time_once(async {
        let ((sender, mut queue), shutdown) = (unbounded_channel(), CancellationToken::new());
        let start = |_, _| -> BoxFuture<'static, ()> { Box::pin(async {}) };
        let feed = async |count| {
            for job in 0..count {
                let _ = sender.send(job);
                sleep(millis(1)).await;
            }
        };
        let measure = async {
            feed(200).await;
            let mark = Mark::now();
            feed(800).await;
            let grown = mark.since().held;
            shutdown.cancel();
            grown
        };
        let serve = answer(&mut queue, &start, shutdown.clone(), [secs(1); 2]);
        let (grown, _) = join(measure, serve).await;
        ensure!(
            grown < 4000,
            expected = "its memory does not grow with the jobs that have finished",
            got = "the last 800 left {grown} bytes",
            hint = "A `JoinSet` or a list of handles keeps each finished task. What removes them?",
        );
        Ok(())
    })
}
