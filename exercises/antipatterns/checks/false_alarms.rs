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
    departed_client_is_no_failure,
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
    E: Into<Failure> + Copy,
{
    expect_from(request, &|| error.into(), wanted, hint)
}

fn expect_from(request: Request, make: &dyn Fn() -> Failure, wanted: Label, hint: &str) -> Outcome {
    let error = make();
    let Request(story, (ctx, _guard)) = request;
    let driver = |inner: Failure| Failure::from(DriverError(inner));
    for (wrapping, wrapped) in [
        ("", make()),
        (" inside the driver's error", driver(make())),
        (
            " inside an io::Error, inside two of the driver's errors",
            driver(driver(io::Error::other(make()).into())),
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

fn departed_client_is_no_failure() -> Outcome {
    let hint = "How many layers of the error does it test, and does it recognise the cause?";
    expect(disconnected(), Error::Canceled, Label::ClientLeft, hint)
}

fn real_failure_is_not_excused() -> Outcome {
    let hint =
        "The context is done, but is that why the query failed? A message does not show that.";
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
    generated(400, any_failure)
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
        let (event, label) = match draw.index(8) {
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
            6 => (
                Some((
                    "`DriverError(Disconnected)`",
                    DriverError(Disconnected.into()).into(),
                )),
                Label::Aborted,
            ),
            7 => (
                Some((
                    "`io::Error(Disconnected)`",
                    io::Error::other(Failure::from(Disconnected)).into(),
                )),
                Label::Aborted,
            ),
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
        let (name, mut error, kind): (_, Failure, _) = match (draw.index(10), ctx.cause()) {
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
            (8, _) => {
                let late = tokio::time::timeout(Duration::ZERO, std::future::pending::<()>()).await;
                (
                    "tokio's `Elapsed`",
                    late.expect_err("it never finishes").into(),
                    None,
                )
            }
            (9, _) => {
                let (other, guard) = Context::background().with_cancel();
                let name = if draw.one_in(2) {
                    guard.cancel();
                    "the `Cause` of another context, which was cancelled with no cause"
                } else {
                    guard.cancel_with(Disconnected);
                    "the `Cause` of another context, which was `Disconnected`"
                };
                let cause = other.cause().expect("it is done");
                (name, cause.into(), Some(Error::Canceled))
            }
            (6, _) => ("a `Disconnected` of its own", Disconnected.into(), None),
            _ => (
                "the text \"context deadline exceeded\"",
                "context deadline exceeded".into(),
                None,
            ),
        };
        told += &format!("The query gave {name}");
        let wanted = if kind.is_some() && kind == ctx.check().err() {
            ending
        } else {
            Label::DatabaseFailed
        };
        is_labelled(&ctx, &error, &wanted, &told)?;
        for _ in 0..draw.size(12) {
            let wrapper;
            (wrapper, error) = match draw.index(5) {
                4 => (
                    "an io::Error of the kind TimedOut",
                    io::Error::new(io::ErrorKind::TimedOut, error).into(),
                ),
                0 | 1 => ("the driver's error", DriverError(error).into()),
                2 => ("an io::Error", io::Error::other(error).into()),
                _ => (
                    "an Arc",
                    Arc::<dyn StdError + Send + Sync>::from(error).into(),
                ),
            };
            told += &format!(", inside {wrapper}");
            is_labelled(&ctx, &error, &wanted, &told)?;
        }
        if draw.one_in(12) {
            told += ", inside 300 more of the driver's errors";
            for _ in 0..300 {
                error = DriverError(error).into();
            }
        }
        is_labelled(&ctx, &error, &wanted, &told)
    })
}

fn is_labelled(ctx: &Context, error: &Failure, wanted: &Label, told: &str) -> Outcome {
    scene(format!("{told}."));
    let hint = match wanted {
        Label::DatabaseFailed => "Is `ctx` done, and is that error the same kind of context error?",
        _ => {
            "Only the first cancel or deadline counts. Does it get through every wrapper? Does it test the kind first, and then the cause's own type?"
        }
    };
    let got = label(ctx, &**error);
    ensure!(
        got == *wanted,
        expected = "{wanted:?}",
        got = "{got:?}",
        hint = "{hint}",
    );
    Ok(())
}
