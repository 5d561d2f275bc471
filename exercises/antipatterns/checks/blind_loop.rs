#[path = "../blind_loop.rs"]
mod answer;
mod request;

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;

use answer::{Printer, spool};
use ctxtree::{Context, Error};
use grader::time::{elapsed, millis, secs, virtual_time, virtual_time_once, within};
use grader::{Outcome, ensure, scene};
use request::cancelled_after;
use tokio::sync::mpsc;
use tokio::time::sleep;

grader::checks![
    prints_the_queue_in_order,
    sleeps_while_it_waits,
    stops_while_waiting_for_a_job,
    stops_while_the_printer_is_offline,
    taken_job_is_finished,
    error_says_how_the_context_ended,
    backlog_stays_in_the_queue,
    job_that_arrives_with_the_cancel_stays,
];

/// Takes 1 s over a job.
struct Laser {
    online_at: Duration,
    printed: RefCell<Vec<u32>>,
}

impl Printer for Laser {
    fn is_online(&self) -> bool {
        elapsed() >= self.online_at
    }

    async fn print(&self, job: u32) {
        sleep(secs(1)).await;
        self.printed.borrow_mut().push(job);
    }
}

enum Queue {
    Open,
    Closed,
}

struct Run {
    /// Whether it failed and when, as a lesson shows it.
    end: String,
    error: Option<Error>,
    printed: Vec<u32>,
    queued: Vec<u32>,
    polls: u32,
}

async fn run(ctx: &Context, jobs: &[u32], state: Queue, online_at: Duration) -> Run {
    let (sender, mut queue) = mpsc::channel(8);
    jobs.iter().for_each(|job| sender.try_send(*job).unwrap());
    let _sender = matches!(state, Queue::Open).then_some(sender);
    let printed = RefCell::default();
    let printer = Laser { online_at, printed };
    let mut polls = 0;
    let counted = async {
        let mut spooler = pin!(spool(ctx, &mut queue, &printer));
        poll_fn(|cx| {
            polls += 1;
            spooler.as_mut().poll(cx)
        })
        .await
    };
    let result = within(secs(60), counted).await;
    let end = match result {
        Some(Ok(())) => format!("Ok(()) at {:?}", elapsed()),
        Some(Err(_)) => format!("an error at {:?}", elapsed()),
        None => "still running after 60s".to_owned(),
    };
    Run {
        end,
        error: result.and_then(Result::err),
        polls,
        printed: printer.printed.take(),
        queued: std::iter::from_fn(|| queue.try_recv().ok()).collect(),
    }
}

fn prints_the_queue_in_order() -> Outcome {
    scene("A closed queue held three jobs of 1s each. The printer came online at 7s.");
    virtual_time(async || {
        let ctx = Context::background();
        let Run { end, printed, .. } = run(&ctx, &[3, 1, 2], Queue::Closed, secs(7)).await;
        ensure!(
            end == "Ok(()) at 13s" && printed == [3, 1, 2],
            expected = "Ok(()) at 13s, with [3, 1, 2] printed",
            got = "{end}, with {printed:?} printed",
            hint = "Does it still ask the printer every 5s, and then print each job in turn?",
        );
        Ok(())
    })
}

fn sleeps_while_it_waits() -> Outcome {
    scene("The printer was offline at first, and the queue stayed empty. It was cancelled at 6s.");
    virtual_time_once(async {
        let ctx = cancelled_after(&Context::background(), secs(6));
        let Run { polls, .. } = run(&ctx, &[], Queue::Open, secs(1)).await;
        ensure!(
            polls <= 10,
            expected = "it runs a few times: to start, to ask the printer again, and to stop",
            got = "it ran {polls} times",
            hint = "A context can wake the task that waits for it. Why keep asking?",
        );
        Ok(())
    })
}

/// Each way in which a context ends, at `at`, with what `spool` should then return.
fn for_both_endings(at: Duration, check: impl AsyncFn(&Context, Error) -> Outcome) -> Outcome {
    virtual_time(async || {
        let ctx = cancelled_after(&Context::background(), at);
        let outcome = check(&ctx, Error::Canceled).await;
        outcome.map_err(|lesson| lesson.when(format!("The context was cancelled at {at:?}.")))
    })?;
    virtual_time(async || {
        let (ctx, _guard) = Context::background().with_timeout(at);
        grader::trace::deadline_in(at);
        let outcome = check(&ctx, Error::DeadlineExceeded).await;
        outcome.map_err(|lesson| lesson.when(format!("The context's deadline was {at:?}.")))
    })
}

fn stops_while_waiting_for_a_job() -> Outcome {
    scene("It had printed the only job by 1s, and the queue stayed open.");
    for_both_endings(millis(2345), async |ctx, _| {
        let Run { end, .. } = run(ctx, &[1], Queue::Open, secs(0)).await;
        ensure!(
            end == "an error at 2.345s",
            expected = "an error at 2.345s",
            got = "{end}",
            hint =
                "On which line is it at that moment? Does the context's error get out from there?",
        );
        Ok(())
    })
}

fn stops_while_the_printer_is_offline() -> Outcome {
    scene("A job was in the queue, and the printer was offline all day.");
    for_both_endings(millis(6789), async |ctx, _| {
        let Run { end, queued, .. } = run(ctx, &[1], Queue::Open, secs(86_400)).await;
        ensure!(
            end == "an error at 6.789s" && queued == [1],
            expected = "an error at 6.789s, with [1] in the queue",
            got = "{end}, with {queued:?} in the queue",
            hint = "What can end the wait before the next try?",
        );
        Ok(())
    })
}

fn taken_job_is_finished() -> Outcome {
    scene("Job 2, the last, was being printed from 1s to 2s.");
    for_both_endings(millis(1500), async |ctx, _| {
        let Run { end, printed, .. } = run(ctx, &[1, 2], Queue::Open, secs(0)).await;
        ensure!(
            end == "an error at 2s" && printed == [1, 2],
            expected = "an error at 2s, with [1, 2] printed",
            got = "{end}, with {printed:?} printed",
            hint = "Where is a job when the future that was printing it has been dropped?",
        );
        Ok(())
    })
}

fn error_says_how_the_context_ended() -> Outcome {
    for (awaited, online_at) in [("a job", secs(0)), ("the printer", secs(86_400))] {
        scene(format!("It was waiting for {awaited}."));
        for_both_endings(secs(3), async |ctx, wanted| {
            let Run { error, .. } = run(ctx, &[1], Queue::Open, online_at).await;
            let result = error.map_or(Ok(()), Err);
            ensure!(
                result == Err(wanted),
                expected = "Err({wanted:?})",
                got = "{result:?}",
                hint = "A context can end in two ways. Is this its error, or one that you chose?",
            );
            Ok(())
        })?;
    }
    Ok(())
}

fn backlog_stays_in_the_queue() -> Outcome {
    scene("Job 2 was being printed from 1s to 2s, and two more were ready in the queue.");
    for_both_endings(millis(1500), async |ctx, _| {
        let Run { queued, .. } = run(ctx, &[1, 2, 3, 4], Queue::Open, secs(0)).await;
        ensure!(
            queued == [3, 4],
            expected = "[3, 4] stay in the queue",
            got = "it took at least one of them",
            hint = "When the context is done and a job is ready too, which one wins?",
        );
        Ok(())
    })
}

fn job_that_arrives_with_the_cancel_stays() -> Outcome {
    scene("It was waiting at an empty queue. Before it next ran, a cancel came, and then a job.");
    virtual_time(async || {
        let (ctx, guard) = Context::background().with_cancel();
        let (sender, mut queue) = mpsc::channel(1);
        let (online_at, printed) = Default::default();
        let printer = Laser { online_at, printed };
        let both_arrive = async {
            sleep(secs(1)).await;
            grader::trace::cancel("the context was cancelled");
            guard.cancel();
            let _ = sender.try_send(1);
        };
        let _ = tokio::join!(spool(&ctx, &mut queue, &printer), both_arrive);
        ensure!(
            queue.len() == 1,
            expected = "the job stays in the queue",
            got = "it took the job, although the context was done",
            hint = "A check before the wait is over by then. Which branch wins if both are ready?",
        );
        Ok(())
    })
}
