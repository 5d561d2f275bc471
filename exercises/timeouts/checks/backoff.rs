#[path = "../backoff.rs"]
mod answer;

use std::cell::RefCell;
use std::time::Duration;

use answer::{Failure, Reply, retry};
use grader::time::{elapsed, millis, secs, virtual_time};
use grader::{Outcome, ensure, scene};
use textbook::Context;
use textbook::Error::{Canceled, DeadlineExceeded};
use tokio::time::{Instant, sleep};

grader::checks![
    pauses_come_between_attempts,
    refusal_is_not_retried,
    last_attempt_is_followed_by_no_pause,
    slow_attempt_is_retried,
    cancel_cuts_a_pause_short,
    ending_during_an_attempt_is_reported,
    hopeless_pause_is_not_begun,
    attempts_context_ends_with_the_attempt,
    done_context_starts_no_attempt,
    limits_are_the_callers_choice,
];

const PER_ATTEMPT: Duration = millis(500);
const REPLY_TIME: Duration = millis(100);
const PAUSES: [Duration; 2] = [secs(1), secs(4)];

/// The limit for an attempt, and the pauses.
type Limits<'a> = (Duration, &'a [Duration]);
const USUAL: Limits = (PER_ATTEMPT, &PAUSES);

/// What the service does with one attempt.
#[derive(Clone, Copy)]
enum Service {
    Answers,
    Busy,
    Refuses,
    Silent,
}

use Service::{Answers, Busy, Refuses, Silent};

fn set_scene(events: &str) {
    scene(format!(
        "The pauses were {PAUSES:?}, an attempt had {PER_ATTEMPT:?}, and a reply took \
         {REPLY_TIME:?}. {events}"
    ));
}

struct Run {
    result: Result<String, Failure>,
    at: Duration,
    starts: Vec<Duration>,
}

impl Run {
    /// The last entry of `script` goes for all later attempts.
    async fn of(
        ctx: &Context,
        (per_attempt, pauses): Limits<'_>,
        script: &[Service],
        given: &RefCell<Vec<Context>>,
    ) -> Run {
        let starts = RefCell::new(Vec::new());
        let attempt = async |ctx: &Context| {
            let earlier = starts.borrow().len();
            starts.borrow_mut().push(elapsed());
            given.borrow_mut().push(ctx.clone());
            sleep(REPLY_TIME).await;
            match script[earlier.min(script.len() - 1)] {
                Answers => Reply::Answer(format!("answer {}", earlier + 1)),
                Busy => Reply::Busy,
                Refuses => Reply::Refused,
                Silent => {
                    sleep(secs(3600)).await;
                    Reply::Busy
                }
            }
        };
        let result = retry(ctx, per_attempt, pauses, attempt).await;
        let (at, starts) = (elapsed(), starts.take());
        Run { result, at, starts }
    }

    /// Times are in milliseconds.
    fn was(self, result: Result<&str, Failure>, at: u64, starts: &[u64], hint: &str) -> Outcome {
        let (result, at) = (result.map(String::from), millis(at));
        let starts = Vec::from_iter(starts.iter().copied().map(millis));
        let (got, got_at, got_starts) = (self.result, self.at, self.starts);
        ensure!(
            got == result && got_at == at && got_starts == starts,
            expected = "{result:?} at {at:?}, with attempts at {starts:?}",
            got = "{got:?} at {got_at:?}, with attempts at {got_starts:?}",
            hint = "{hint}",
        );
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Caller {
    Waits,
    HasMillis(u64),
    LeavesAtMillis(u64),
}

use Caller::{HasMillis, LeavesAtMillis, Waits};

fn check(caller: Caller, script: &[Service], judge: &dyn Fn(Run) -> Outcome) -> Outcome {
    virtual_time(async || {
        let (ctx, guard) = match caller {
            HasMillis(budget) => {
                grader::trace::deadline_in(millis(budget));
                Context::background().with_timeout(millis(budget))
            }
            Waits | LeavesAtMillis(_) => Context::background().with_cancel(),
        };
        if let LeavesAtMillis(time) = caller {
            grader::task::spawn(async move {
                sleep(millis(time)).await;
                grader::trace::cancel("the context was cancelled");
                drop(guard);
            });
        }
        judge(Run::of(&ctx, USUAL, script, &RefCell::default()).await)
    })
}

fn pauses_come_between_attempts() -> Outcome {
    for (caller, limit) in [(Waits, "no deadline"), (HasMillis(5400), "5.4s")] {
        set_scene(&format!(
            "The caller had {limit}. The service was busy twice, then answered."
        ));
        check(caller, &[Busy, Busy, Answers], &|run| {
            let hint = "There was time for all three. What may cut a pause short, or skip it?";
            run.was(Ok("answer 3"), 5300, &[0, 1100, 5200], hint)
        })?;
    }
    Ok(())
}

fn refusal_is_not_retried() -> Outcome {
    set_scene("The service was busy once, then refused.");
    check(Waits, &[Busy, Refuses, Answers], &|run| {
        let hint = "Would asking again change a refusal?";
        run.was(Err(Failure::Refused), 1200, &[0, 1100], hint)
    })
}

fn last_attempt_is_followed_by_no_pause() -> Outcome {
    set_scene("The service was busy every time.");
    check(Waits, &[Busy], &|run| {
        let hint = "How many attempts do two pauses separate?";
        run.was(Err(Failure::Unavailable), 5300, &[0, 1100, 5200], hint)
    })
}

fn slow_attempt_is_retried() -> Outcome {
    set_scene("The caller had 30s. The service was silent once, then answered.");
    check(HasMillis(30_000), &[Silent, Answers], &|run| {
        let hint = "Which context's time ran out, and which one should the pause watch?";
        run.was(Ok("answer 2"), 1600, &[0, 1500], hint)
    })
}

fn cancel_cuts_a_pause_short() -> Outcome {
    for (time, starts) in [(1500, &[0, 1100][..]), (703, &[0])] {
        let when = millis(time);
        set_scene(&format!(
            "The service was busy, and the caller cancelled at {when:?}."
        ));
        check(LeavesAtMillis(time), &[Busy], &|run| {
            let hint = "What is watching the context while it pauses?";
            run.was(Err(Failure::Stopped(Canceled)), time, starts, hint)
        })?;
    }
    Ok(())
}

fn ending_during_an_attempt_is_reported() -> Outcome {
    let hint = "The attempt's context ended. Was that its own limit, or the caller's doing?";
    set_scene("The caller had 300ms, and the service was silent.");
    check(HasMillis(300), &[Silent], &|run| {
        run.was(Err(Failure::Stopped(DeadlineExceeded)), 300, &[0], hint)
    })?;
    set_scene("The service was busy twice, then silent. The caller cancelled at 5.4s.");
    check(LeavesAtMillis(5400), &[Busy, Busy, Silent], &|run| {
        let stopped = Err(Failure::Stopped(Canceled));
        run.was(stopped, 5400, &[0, 1100, 5200], hint)
    })
}

fn hopeless_pause_is_not_begun() -> Outcome {
    for budget in [3000, 5200] {
        let limit = millis(budget);
        set_scene(&format!(
            "The caller had {limit:?}, and the service was busy."
        ));
        check(HasMillis(budget), &[Busy], &|run| {
            let hint = "How much of the budget would be left after the second pause?";
            run.was(Err(Failure::Unavailable), 1200, &[0, 1100], hint)
        })?;
    }
    Ok(())
}

fn attempts_context_ends_with_the_attempt() -> Outcome {
    set_scene("The first attempt was told Busy, and its context was looked at 50ms later.");
    virtual_time(async || {
        let (ctx, given, start) = (Context::background(), RefCell::default(), Instant::now());
        let look = async {
            sleep(REPLY_TIME + millis(50)).await;
            let given: &Vec<Context> = &given.borrow();
            (given.first()).map(|first| (first.deadline(), first.is_done()))
        };
        let (_, seen) = tokio::join!(Run::of(&ctx, USUAL, &[Busy, Answers], &given), look);
        let (deadline, is_done) = seen.unwrap_or_default();
        let limit = deadline.map(|deadline| deadline - start);
        ensure!(
            limit == Some(PER_ATTEMPT),
            expected = "its deadline is at Some({PER_ATTEMPT:?})",
            got = "{limit:?}",
            hint = "Which context is the attempt handed?",
        );
        ensure!(
            is_done,
            expected = "it is done, so that whatever the attempt started stops",
            got = "it was still live during the pause",
            hint = "On which line is its guard dropped?",
        );
        Ok(())
    })
}

fn done_context_starts_no_attempt() -> Outcome {
    set_scene("The caller's deadline had passed before the call.");
    check(HasMillis(0), &[Answers], &|run| {
        let hint = "Does anything look at the context before the first attempt is polled?";
        run.was(Err(Failure::Stopped(DeadlineExceeded)), 0, &[], hint)
    })
}

fn limits_are_the_callers_choice() -> Outcome {
    for (pauses, end, starts) in [
        (&[millis(30); 3][..], 890, &[0, 230, 460, 690][..]),
        (&[], 200, &[0]),
    ] {
        scene(format!(
            "The pauses were {pauses:?}, an attempt had 200ms, and the service was silent."
        ));
        virtual_time(async || {
            let (ctx, limits) = (Context::background(), (millis(200), pauses));
            let run = Run::of(&ctx, limits, &[Silent], &RefCell::default()).await;
            let hint = "Do the limit and the pauses come from the arguments?";
            run.was(Err(Failure::Unavailable), end, starts, hint)
        })?;
    }
    Ok(())
}
