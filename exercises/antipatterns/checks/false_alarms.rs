#[path = "../false_alarms.rs"]
mod answer;

use std::error::Error as StdError;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use answer::{Disconnected, Label, label};
use ctxtree::{CancelGuard, Context, Error};
use grader::scenarios::{Draw, generated};
use grader::stepped::spend;
use grader::time::{secs, virtual_time_once};
use grader::{Outcome, ensure, scene};

grader::checks![
    broken_database_is_a_failure,
    departed_client_is_no_failure,
    passed_deadline_is_out_of_time,
    real_failure_is_not_excused,
    drivers_own_context_is_a_failure,
    other_cancels_are_not_the_client,
    generated_scenarios,
];

type Failure = Box<dyn StdError + Send + Sync>;

#[derive(Debug)]
struct DriverError(Failure);

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the query failed")
    }
}

impl StdError for DriverError {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.0)
    }
}

/// A request, and the words that a scene describes it with.
struct Request(&'static str, (Context, CancelGuard));

fn live() -> Request {
    Request("The request was live", Context::background().with_cancel())
}

fn cancelled(story: &'static str, cause: Option<Failure>) -> Request {
    let (ctx, guard) = Context::background().with_cancel();
    match cause {
        Some(cause) => guard.cancel_with(cause),
        None => guard.cancel(),
    }
    Request(story, (ctx, guard))
}

fn disconnected() -> Request {
    cancelled("The client had left", Some(Disconnected.into()))
}

fn expired() -> Request {
    let pair = Context::background().with_timeout(Duration::ZERO);
    Request("The request's deadline had passed", pair)
}

/// Has the error labelled bare, and then under more and more wrappers.
fn expect<E>(request: Request, error: E, wanted: Label, hint: &str) -> Outcome
where
    E: Into<Failure> + fmt::Debug + Copy,
{
    let Request(story, (ctx, _guard)) = request;
    let driver = |inner: Failure| Failure::from(DriverError(inner));
    for (wrapping, wrapped) in [
        ("", error.into()),
        (" inside the driver's error", driver(error.into())),
        (
            " inside an io::Error, inside two of the driver's errors",
            driver(driver(io::Error::other(error).into())),
        ),
    ] {
        scene(format!("{story}. The query gave {error:?}{wrapping}."));
        let label = label(&ctx, &*wrapped);
        ensure!(
            label == wanted,
            expected = "{wanted:?}",
            got = "{label:?}",
            hint = "{hint}",
        );
    }
    Ok(())
}

fn broken_database_is_a_failure() -> Outcome {
    let hint = "Does a real failure still raise the alarm?";
    expect(live(), "connection refused", Label::DatabaseFailed, hint)
}

fn departed_client_is_no_failure() -> Outcome {
    let hint = "How deep into the error does it look, and does it recognise the cause?";
    expect(disconnected(), Error::Canceled, Label::ClientLeft, hint)
}

fn passed_deadline_is_out_of_time() -> Outcome {
    let hint = "A context ends in one of two ways. Does it know both?";
    expect(expired(), Error::DeadlineExceeded, Label::OutOfTime, hint)
}

fn real_failure_is_not_excused() -> Outcome {
    let hint = "The context is done, but is that why the query failed? Words prove nothing.";
    expect(disconnected(), "disk full", Label::DatabaseFailed, hint)?;
    expect(expired(), "disk full", Label::DatabaseFailed, hint)?;
    let lookalike = "context canceled";
    expect(disconnected(), lookalike, Label::DatabaseFailed, hint)
}

fn drivers_own_context_is_a_failure() -> Outcome {
    let hint = "Some context ended in that way. Was it the request's?";
    for (request, error) in [
        (live(), Error::DeadlineExceeded),
        (live(), Error::Canceled),
        (disconnected(), Error::DeadlineExceeded),
        (expired(), Error::Canceled),
    ] {
        expect(request, error, Label::DatabaseFailed, hint)?;
    }
    Ok(())
}

fn other_cancels_are_not_the_client() -> Outcome {
    let hint = "Which cause means that the client left, and what sets it apart from every other?";
    for request in [
        cancelled("The request was cancelled with no cause given", None),
        cancelled(
            "A shutdown cancelled the request with the text \"connection closed\"",
            Some("connection closed".into()),
        ),
    ] {
        expect(request, Error::Canceled, Label::Aborted, hint)?;
    }
    Ok(())
}

fn generated_scenarios() -> Outcome {
    generated(200, any_failure)
}

/// Lets up to two things happen to a request, and gives the label for its ending.
fn any_request(draw: &mut Draw, told: &mut String) -> (Context, [CancelGuard; 2], Label) {
    let root = Context::background();
    let (server, outer) = root.with_cancel();
    let (ctx, guard) = match draw.one_in(4) {
        false => server.with_timeout(secs(5)),
        true => {
            *told += "The request's timeout had been given the cause `Disconnected`. ";
            server.with_timeout_cause(secs(5), Disconnected)
        }
    };
    let mut first = None;
    for _ in 0..draw.index(3) {
        let (whose, guard) = draw.pick(&[("The request", &guard), ("Its parent", &outer)]);
        let (event, label) = match draw.index(6) {
            0 | 1 => {
                spend(secs(5));
                *told += "The request's deadline passed. ";
                first.get_or_insert(Label::OutOfTime);
                continue;
            }
            2 => (
                Some(("`Disconnected`", Disconnected.into())),
                Label::ClientLeft,
            ),
            3 => (None, Label::Aborted),
            4 => (
                Some(("\"connection closed\"", "connection closed".into())),
                Label::Aborted,
            ),
            _ => (
                Some(("`DeadlineExceeded`", Failure::from(Error::DeadlineExceeded))),
                Label::Aborted,
            ),
        };
        match event {
            Some((name, cause)) => {
                *told += &format!("{whose} was cancelled with the cause {name}. ");
                guard.cancel_with(cause);
            }
            None => {
                *told += &format!("{whose} was cancelled with no cause. ");
                guard.cancel();
            }
        }
        first.get_or_insert(label);
    }
    if first.is_none() {
        *told += "The request was live. ";
    }
    (ctx, [outer, guard], first.unwrap_or(Label::DatabaseFailed))
}

fn any_failure(draw: &mut Draw) -> Outcome {
    virtual_time_once(async {
        let mut told = String::new();
        let (ctx, _guards, ending) = any_request(draw, &mut told);
        let (name, mut error, kind): (_, Failure, _) = match (draw.index(8), ctx.cause()) {
            (0 | 1, _) => ("Canceled", Error::Canceled.into(), Some(Error::Canceled)),
            (2 | 3, _) => {
                let error = Error::DeadlineExceeded;
                ("DeadlineExceeded", error.into(), Some(error))
            }
            (4, Some(cause)) => (
                "the request's own `Cause`",
                cause.clone().into(),
                Some(cause.kind()),
            ),
            (5, _) => (
                "the system's TimedOut",
                io::Error::from(io::ErrorKind::TimedOut).into(),
                None,
            ),
            (6, _) if ending != Label::ClientLeft && ending != Label::OutOfTime => {
                ("a `Disconnected` of its own", Disconnected.into(), None)
            }
            _ => (
                "the text \"context deadline exceeded\"",
                "context deadline exceeded".into(),
                None,
            ),
        };
        told += &format!("The query gave {name}");
        for _ in 0..draw.size(12) {
            let wrapper;
            (wrapper, error) = match draw.index(4) {
                0 | 1 => ("the driver's error", DriverError(error).into()),
                2 => ("an io::Error", io::Error::other(error).into()),
                _ => (
                    "an Arc",
                    Arc::<dyn StdError + Send + Sync>::from(error).into(),
                ),
            };
            told += &format!(", inside {wrapper}");
        }
        scene(told + ".");
        let got = label(&ctx, &*error);
        if kind.is_some() && kind == ctx.check().err() {
            ensure!(
                got == ending,
                expected = "{ending:?}",
                got = "{got:?}",
                hint = "That error is how the request ended, and only the first ending counts. \
                        Does it see through every wrapper, and ask for the kind before the cause?",
            );
        } else {
            ensure!(
                got == Label::DatabaseFailed,
                expected = "DatabaseFailed",
                got = "{got:?}",
                hint = "Is that error the way in which the request's context ended?",
            );
        }
        Ok(())
    })
}
