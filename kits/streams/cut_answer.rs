//! The scenarios and clauses of `streams/cut_answer`.

use std::io::{self, ErrorKind};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use grader::scenarios::{Draw, When};
use grader::time::{elapsed, millis, secs, tasks_left, virtual_time_once, within};
use grader::{Outcome, ensure, scene};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::source::{ERROR_KINDS, Source, arrivals, told, told_values, values};
use crate::stop;

pub type Lines = BoxStream<'static, io::Result<String>>;
pub type Answer = fn(Lines, Duration, CancellationToken) -> Lines;

const MARKER: &str = "[DONE]\n";
/// Lines that are empty, or that resemble the marker and are not it.
const ODD_LINES: [&str; 11] = [
    "",
    "\n",
    "[DONE]",
    "[DONE]\r\n",
    " [DONE]\n",
    "[done]\n",
    "[DONE]\n\n",
    "not [DONE]\n",
    "data: [DONE]\n",
    "[DONE] is only a word here\n",
    " é\0 \n",
];
const YEAR: Duration = secs(365 * 86_400);

/// What the upstream does after its lines.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Marker,
    Error(ErrorKind),
    End,
    Silence,
}

/// What the client gets when it asks for an item.
#[derive(Clone, Debug, PartialEq)]
enum Got {
    Line(String),
    End,
    Error,
    Nothing,
}

impl Got {
    fn told(&self) -> String {
        match self {
            Got::Line(line) => format!("the line {line:?}"),
            Got::End => "a normal end".to_owned(),
            Got::Error => "an error".to_owned(),
            Got::Nothing => "nothing".to_owned(),
        }
    }
}

struct Scenario {
    arrivals: Vec<Duration>,
    lines: Vec<String>,
    last: (Duration, Last),
    /// After the marker or the error, the upstream has another line and a marker.
    goes_on: bool,
    patience: Duration,
    stop: When,
    /// The client's pause before its first request for an item, and before each later one.
    pauses: [Duration; 2],
    /// The stream is also polled halfway through each wait, as any wake-up of its task may cause.
    polls_early: bool,
    leaves_after: Option<usize>,
    /// The client asks for one more item, and leaves without waiting for it.
    leaves_in_a_wait: bool,
}

fn two_lines(last: Last) -> Scenario {
    Scenario {
        arrivals: vec![secs(2), secs(4)],
        lines: vec![line(0), line(1)],
        last: (secs(6), last),
        goes_on: false,
        patience: secs(5),
        stop: When::Never,
        pauses: [Duration::ZERO; 2],
        polls_early: false,
        leaves_after: None,
        leaves_in_a_wait: false,
    }
}

pub fn whole(answer: Answer) -> Outcome {
    two_lines(Last::Marker).check(answer)?;
    ODD_LINES.into_iter().try_for_each(|odd| {
        let mut scenario = two_lines(Last::Marker);
        scenario.lines = vec![odd.to_owned(); 2];
        scenario.check(answer)
    })
}

pub fn cut_by_the_upstream(answer: Answer) -> Outcome {
    let errors = ERROR_KINDS.map(Last::Error);
    let mut cuts = errors.into_iter().chain([Last::End, Last::Silence]);
    cuts.try_for_each(|last| {
        let mut scenario = two_lines(last);
        // If the upstream ended next, an answer that skips the error would still return one.
        scenario.goes_on = matches!(last, Last::Error(_));
        scenario.check(answer)
    })
}

pub fn cut_by_stop(answer: Answer) -> Outcome {
    let mut scenario = two_lines(Last::Marker);
    scenario.stop = When::At(millis(4500));
    scenario.check(answer)
}

pub fn stopped_with_a_line_ready(answer: Answer) -> Outcome {
    // The second line and the cancel both come during the client's pause.
    let mut scenario = two_lines(Last::Marker);
    scenario.stop = When::At(millis(4500));
    scenario.pauses = [Duration::ZERO, secs(3)];
    // A `select!` without `biased;` makes the right choice half of the time.
    (0..64).try_for_each(|_| scenario.check(answer))
}

pub fn any(draw: &mut Draw, answer: Answer) -> Outcome {
    let arrivals = arrivals(draw, 5);
    let last_at = arrivals.last().copied().unwrap_or_default() + draw.delay();
    let error = Last::Error(draw.pick(&ERROR_KINDS[..12]));
    let last = draw.pick(&[Last::Marker, error, Last::End, Last::Silence]);
    let scenario = Scenario {
        lines: values(draw, arrivals.len(), line, &ODD_LINES.map(String::from)),
        last: (last_at, last),
        goes_on: matches!(last, Last::Marker | Last::Error(_)) && draw.one_in(2),
        patience: match draw.index(3) {
            0 => secs(86_400 * 10),
            _ => draw.limit(),
        },
        stop: if draw.one_in(2) {
            draw.when()
        } else {
            When::Never
        },
        pauses: [draw.late_start(), draw.late_start()],
        polls_early: draw.one_in(3),
        leaves_after: draw.one_in(5).then(|| draw.size(arrivals.len())),
        leaves_in_a_wait: draw.one_in(2),
        arrivals,
    };
    draw.tie();
    scenario.check(answer)
}

fn line(number: usize) -> String {
    format!("line {number}\n")
}

impl Scenario {
    fn tell(&self) {
        let mut text = format!("The upstream sent lines: {}.", told(&self.arrivals));
        text += &told_values("lines", &self.lines, line);
        text += &match self.last {
            (at, Last::Marker) => format!(" It sent `DONE` at {at:?}."),
            (at, Last::Error(kind)) => {
                format!(" It returned an error of kind `{kind:?}` at {at:?}.")
            }
            (at, Last::End) => format!(" It ended at {at:?}, without `DONE`."),
            (_, Last::Silence) => " It was then silent.".to_owned(),
        };
        if self.goes_on {
            text += " Another line and `DONE` came after that.";
        }
        text += &match self.patience {
            Duration::MAX => " `patience` was `Duration::MAX`.".to_owned(),
            patience => format!(" `patience` was {patience:?}."),
        };
        if self.stop != When::Never {
            text += &format!(" `stop` was cancelled {}.", self.stop);
        }
        if self.pauses != [Duration::ZERO; 2] {
            let [first, later] = self.pauses;
            text +=
                &format!(" The client began at {first:?}, and paused {later:?} after each line.");
        }
        if self.polls_early {
            text += " The stream was also polled halfway through each wait.";
        }
        if let Some(count) = self.leaves_after {
            text += &format!(" The client left when it had read {count} of the lines.");
            if self.leaves_in_a_wait {
                text += " It had asked for the next one.";
            }
        }
        scene(text);
    }

    fn upstream(&self) -> Vec<(Duration, Option<io::Result<String>>)> {
        let lines = self.arrivals.iter().zip(&self.lines);
        let mut items = Vec::from_iter(lines.map(|(at, line)| (*at, Some(Ok(line.clone())))));
        let (at, last) = self.last;
        match last {
            Last::Marker => items.push((at, Some(Ok(MARKER.to_owned())))),
            Last::Error(kind) => items.push((at, Some(Err(kind.into())))),
            Last::End => items.push((at, None)),
            Last::Silence => {}
        }
        if self.goes_on {
            items.extend(["extra\n", MARKER].map(|line| (at, Some(Ok(line.to_owned())))));
            items.push((at, None));
        }
        items
    }

    /// When the item with this number is due, if it is asked for now, and each thing that it may be.
    fn allowed(&self, number: usize, is_stopped: bool) -> (Duration, Vec<(Got, &'static str)>) {
        const STOPPED: &str = "`stop` was cancelled. What does the client get then, and how soon?";
        const STOPPED_FIRST: &str = "`stop` was cancelled before the client asked. If a line is \
            ready too, which wins? Without `biased;`, a `select!` chooses at random.";
        let now = elapsed();
        if is_stopped {
            return (now, vec![(Got::Error, STOPPED_FIRST)]);
        }
        let (arrives, got, hint) = match (self.arrivals.get(number), self.last) {
            (Some(at), _) => (
                *at,
                Got::Line(self.lines[number].clone()),
                "That line came in time. From when does `patience` count, and is the line `DONE`?",
            ),
            (None, (at, Last::Marker)) => (
                at,
                Got::End,
                "`DONE` has come, so the answer is whole. What happens after it?",
            ),
            (None, (at, Last::Error(_))) => (at, Got::Error, "Where does the upstream's error go?"),
            (None, (at, Last::End)) => (
                at,
                Got::Error,
                "The upstream returned `None`. Does that show that the answer is whole?",
            ),
            (None, (_, Last::Silence)) => (Duration::MAX, Got::Error, ""),
        };
        let mut events = vec![
            (
                now.saturating_add(self.patience),
                Got::Error,
                "The client has waited for `patience`. What does it get then?",
            ),
            (arrives.max(now), got, hint),
            (now + YEAR, Got::Nothing, "What made it give up?"),
        ];
        events.extend(self.stop.time().map(|at| (at, Got::Error, STOPPED)));
        let due = events.iter().map(|event| event.0).min().unwrap_or(now);
        events.retain(|event| event.0 == due);
        let allowed = events.into_iter().map(|(_, got, hint)| (got, hint));
        (due, Vec::from_iter(allowed))
    }

    fn check(&self, answer: Answer) -> Outcome {
        self.tell();
        virtual_time_once(async {
            let (stop, canceller) = stop::cancelled(self.stop);
            let (upstream, usage) = Source::new(self.upstream(), &stop);
            let mut body = answer(upstream.boxed(), self.patience, stop.clone());
            let mut has_ended = false;
            for number in 0..self.leaves_after.unwrap_or(usize::MAX) {
                let pause = self.pauses[number.min(1)];
                if !pause.is_zero() {
                    sleep(pause).await;
                }
                let (due, allowed) = self.allowed(number, stop.is_cancelled());
                // The wait is cut short soon after the item is due, to keep the clock in range.
                let is_for_ever = allowed[0].0 == Got::Nothing;
                let wait = if is_for_ever {
                    Duration::ZERO
                } else {
                    due - elapsed()
                };
                let mut item = None;
                if self.polls_early {
                    item = within(millis(wait.as_millis() as u64 / 2), body.next()).await;
                }
                if item.is_none() {
                    item = within(wait + secs(3600), body.next()).await;
                }
                let got = match item {
                    Some(Some(Ok(line))) => Got::Line(line),
                    Some(Some(Err(_))) => Got::Error,
                    Some(None) => Got::End,
                    None => Got::Nothing,
                };
                let at = elapsed();
                let (right, hint) = allowed.iter().find(|it| it.0 == got).unwrap_or(&allowed[0]);
                if got != *right || at != due && !is_for_ever {
                    let (right, got) = (right.told(), got.told());
                    let when = if is_for_ever {
                        "yet".to_owned()
                    } else {
                        format!("at {due:?}")
                    };
                    grader::fail!(
                        expected = "the client gets {right} {when}",
                        got = "it got {got} at {at:?}",
                        hint = "{hint}",
                    );
                }
                has_ended = !matches!(got, Got::Line(_));
                if has_ended {
                    break;
                }
            }
            if self.leaves_in_a_wait && !has_ended {
                within(Duration::ZERO, body.next()).await;
            }
            drop((body, canceller));
            ensure!(
                tasks_left().await == 0 && usage.get().dropped_at.is_some(),
                expected = "dropping the body drops the upstream, and leaves no task",
                got = "the upstream or a task was still alive",
                hint = "Who owns the upstream, and how does that owner learn that the client has left?",
            );
            ensure!(
                !stop.is_cancelled() || self.stop.time().is_some_and(|at| at <= elapsed()),
                expected = "only the caller cancels `stop`",
                got = "the body cancelled it",
                hint = "Which other responses share that token?",
            );
            Ok(())
        })
    }
}
