//! Runs the answer on real processes, and asks them at each step whether they are running.

use std::io;
use std::process::ExitStatus;
use std::thread;
use std::time::Duration;

use futures::future::BoxFuture;
use grader::stepped::{advance, patiently, stepped_time};
use grader::time::{millis, secs, settle};
use grader::{Outcome, ensure, scene};
use tokio::process::Command;
use tokio::sync::oneshot;

use crate::script::{Piped, Process, State, script};

type Returned = io::Result<Option<ExitStatus>>;
/// It takes the limit and the grace period.
pub type Answer = fn(Command, Duration, Duration) -> BoxFuture<'static, Returned>;

/// What happens to a run, and how long after its start.
#[derive(Clone, Copy)]
pub enum Event {
    /// With no code, the script dies of a Unix signal that the answer did not send.
    Exits(Duration, Option<i32>),
    IsDropped(Duration),
    DiesOfSigterm,
    NeverExits,
}

pub fn judge(answer: Answer, limit: Duration, grace: Duration, event: Event) -> Outcome {
    judge_with(answer, limit, grace, event, None)
}

/// The caller has set up the command in other ways.
pub fn with_pipes(answer: Answer, event: Event) -> Outcome {
    judge_with(answer, secs(30), secs(5), event, Some(Piped::Stdout))?;
    judge_with(answer, secs(30), secs(5), event, Some(Piped::Stderr))
}

fn judge_with(
    answer: Answer,
    limit: Duration,
    grace: Duration,
    event: Event,
    piped: Option<Piped>,
) -> Outcome {
    let pipe = match piped {
        None => "",
        Some(Piped::Stdout) => {
            " The command had `kill_on_drop`, and a piped stdout that both used."
        }
        Some(Piped::Stderr) => {
            " The command had `kill_on_drop`, and a piped stderr that both used."
        }
    };
    let (until, story) = match event {
        Event::Exits(at, Some(code)) => (at, format!("The script exited with {code} at {at:?}.")),
        Event::Exits(at, None) => (at, format!("The script killed itself at {at:?}.")),
        Event::IsDropped(at) => (at, format!("The future was dropped at {at:?}.")),
        Event::DiesOfSigterm => (limit, "SIGTERM ends the script, but not the helper.".into()),
        Event::NeverExits => (limit + grace, "Both go on after SIGTERM.".into()),
    };
    scene(format!(
        "A script started a helper process. The limit was {limit:?}, and the grace period \
         {grace:?}. {story}{pipe}"
    ));
    stepped_time(async {
        let (command, mut script, mut helper) =
            script(!matches!(event, Event::DiesOfSigterm), piped);
        let (send, returned) = oneshot::channel();
        let run = answer(command, limit, grace);
        let task = grader::task::spawn(async { _ = send.send(run.await) });

        let mut now = Duration::ZERO;
        let just_before = |time: Duration| time.saturating_sub(millis(1));
        let stops = [now, just_before(limit), limit, just_before(until)];
        for stop in stops.into_iter().filter(|stop| *stop < until) {
            advance(stop.saturating_sub(now)).await;
            now = now.max(stop);
            for (name, process) in [("script", &mut script), ("helper", &mut helper)] {
                ensure!(
                    !task.is_finished(),
                    expected = "it is still waiting for the script at {now:?}",
                    got = "it had returned",
                    hint = "The script has its limit, and then the grace period. Did it get both?",
                );
                still_runs(name, process, now, now >= limit).await?;
            }
        }
        advance(until - now).await;
        match event {
            Event::Exits(_, code) => script.exit(code).await,
            Event::IsDropped(_) => task.abort(),
            Event::DiesOfSigterm | Event::NeverExits => {}
        }
        let returned = patiently(returned).await;
        if !matches!(event, Event::IsDropped(_)) {
            let right = match event {
                Event::Exits(at, code) if at < limit => Some(code),
                _ => None,
            };
            let code = |status: ExitStatus| status.code();
            let got = returned.and_then(Result::ok);
            let told = (got.as_ref()).map_or("it did not return".into(), |it| format!("{it:?}"));
            let wanted = right.map_or("Ok(None)", |_| "the script's own status");
            ensure!(
                matches!(got, Some(Ok(status)) if status.map(code) == right),
                expected = "{wanted} at {until:?}",
                got = "{told}",
                hint = "Has the limit passed? And once the script has ended, what is left to wait for?",
            );
        }
        settle().await;
        let (script, helper) = (script.state().await, helper.state().await);
        ensure!(
            script == State::Gone && helper == State::Gone,
            expected = "the script and its helper are gone",
            got = "the script was {script}, and the helper was {helper}",
            hint =
                "What sends SIGKILL on this way out of the function, and which processes get it?",
        );
        Ok(())
    })
}

async fn still_runs(name: &str, process: &mut Process, now: Duration, is_late: bool) -> Outcome {
    let mut state = process.state().await;
    // An answer may send the Unix signal through another program, which takes real time.
    let signalled = async {
        while is_late && state == State::Running {
            thread::sleep(millis(1));
            state = process.state().await;
        }
    };
    patiently(signalled).await;
    let right = if is_late {
        State::GotSigterm
    } else {
        State::Running
    };
    ensure!(
        state == right,
        expected = "at {now:?} the {name} is {right}",
        got = "it was {state}",
        hint = "Which Unix signal is sent at the limit, and does it go to the whole group?",
    );
    Ok(())
}

pub fn no_helper(answer: Answer) -> Outcome {
    scene("The script started no helper, and exited at once.");
    stepped_time(async {
        let got = patiently(answer(Command::new("true"), secs(5), secs(2))).await;
        ensure!(
            matches!(&got, Some(Ok(Some(status))) if status.success()),
            expected = "the script's own status",
            got = "{got:?}",
            hint = "`killpg` fails when the group is empty. Is that an error for the caller?",
        );
        Ok(())
    })
}

pub fn missing_program(answer: Answer) -> Outcome {
    let programs = [
        ("./no such program", io::ErrorKind::NotFound),
        ("/", io::ErrorKind::PermissionDenied),
        ("a\0b", io::ErrorKind::InvalidInput),
    ];
    programs.into_iter().try_for_each(|(program, kind)| {
        scene(format!(
            "The command named {program:?}, which cannot be started."
        ));
        stepped_time(async {
            let got = patiently(answer(Command::new(program), secs(5), secs(2))).await;
            ensure!(
                matches!(&got, Some(Err(error)) if error.kind() == kind),
                expected = "the error from `spawn`, of kind `{kind:?}`",
                got = "{got:?}",
                hint = "Is that error passed on?",
            );
            Ok(())
        })
    })
}
