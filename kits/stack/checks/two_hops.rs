//! Puts the answer between a caller and two real tonic servers.

use std::time::Duration;

use futures::future::BoxFuture;
use grader::scenarios::Draw;
use grader::time::{elapsed, millis, secs, virtual_time_once, within};
use grader::{Outcome, ensure, scene};
use tokio::time::{Instant, sleep};
use tonic::{Code, Request, Response, Status};

use crate::grpc::{Client, Reply, serve, serve_after};

/// It takes the clients of stock and prices, and then `most` and `reserve`.
pub type Answer = fn(Request<String>, [Client; 2], [Duration; 2]) -> BoxFuture<'static, Reply>;

const NAMES: [&str; 2] = ["stock", "prices"];
pub const QUESTION: &str = " Thé\0\n";
/// The second is what tonic's own timer says, as it may in a service that has a shorter limit.
pub const MESSAGES: [&str; 3] = ["out of tea", "Timeout expired", ""];
const DETAILS: &[u8] = b"shelf 4";

#[derive(Clone, Copy)]
pub struct Service {
    pub connecting: Duration,
    pub takes: Duration,
    pub code: Code,
    /// If it is empty, a successful reply is empty too.
    pub message: &'static str,
}

#[derive(Clone, Copy)]
pub struct Scenario {
    pub question: &'static str,
    pub timeout: Option<Duration>,
    pub most: Duration,
    pub reserve: Duration,
    pub services: [Service; 2],
}

/// A service that connects at once, and succeeds after so many milliseconds.
pub fn taking(milliseconds: u64) -> Service {
    Service {
        connecting: Duration::ZERO,
        takes: millis(milliseconds),
        code: Code::Ok,
        message: MESSAGES[0],
    }
}

pub fn any_scenario(draw: &mut Draw) -> Scenario {
    let service = |draw: &mut Draw| Service {
        connecting: millis(draw.pick(&[0, 0, 0, 0, 200, 60_000])),
        takes: millis(draw.pick(&[0, 300, 300, 899, 900, 2500, 60_000])),
        code: match draw.one_in(3) {
            true => Code::from(1 + draw.index(16) as i32),
            false => Code::Ok,
        },
        message: draw.pick(&MESSAGES),
    };
    let timeouts = [1000, 1000, 3000, 3_600_000, 100, 50, 0].map(|it| Some(millis(it)));
    Scenario {
        question: draw.pick(&[QUESTION, QUESTION, ""]),
        timeout: draw.pick(&timeouts).filter(|_| !draw.one_in(5)),
        most: millis(draw.pick(&[5000, 5000, 1000, 700, 80, 0, 90_000])),
        reserve: millis(draw.pick(&[100, 100, 1, 400, 0])),
        services: [service(draw), service(draw)],
    }
}

impl Service {
    fn reply(&self, index: usize, question: &str) -> String {
        match self.message {
            "" => String::new(),
            _ => format!("{}({question})\n", NAMES[index]),
        }
    }
}

impl Scenario {
    fn tell(&self) -> String {
        let timeout = (self.timeout).map_or("no timeout".into(), |it| format!("{it:?}"));
        let mut told = format!(
            "The caller sent {timeout}. `most` was {:?}, and `reserve` {:?}.",
            self.most, self.reserve
        );
        if self.question.is_empty() {
            told += " The request's text was empty.";
        }
        for (name, service) in NAMES.iter().zip(self.services) {
            if !service.connecting.is_zero() {
                told += &format!(" Connecting to {name} took {:?}.", service.connecting);
            }
            told += &format!(
                " The {name} service would answer {:?} after {:?}.",
                service.code, service.takes
            );
            if service.code != Code::Ok {
                told += &format!(" Its message was {:?}.", service.message);
            } else if service.message.is_empty() {
                told += " Its reply was empty.";
            }
        }
        told
    }

    fn clients(&self) -> [Client; 2] {
        [0, 1].map(|index| {
            let service = self.services[index];
            serve_after(service.connecting, move |request| async move {
                sleep(service.takes).await;
                let text = service.reply(index, request.get_ref());
                match service.code {
                    Code::Ok => Ok(Response::new(text)),
                    code => {
                        let mut status =
                            Status::with_details(code, service.message, DETAILS.into());
                        status.metadata_mut().insert("retry-after", 5.into());
                        Err(status)
                    }
                }
            })
        })
    }

    fn request(&self) -> Request<String> {
        let mut request = Request::new(self.question.to_owned());
        if let Some(timeout) = self.timeout {
            request.set_timeout(timeout);
        }
        request
    }

    fn deadline(&self) -> Duration {
        let budget = self.timeout.unwrap_or(self.most).min(self.most);
        budget.saturating_sub(self.reserve)
    }

    /// The codes that it may return, when, and when it calls each service.
    fn right(&self) -> (Vec<Code>, Duration, Vec<Duration>) {
        let (deadline, mut now, mut calls) = (self.deadline(), Duration::ZERO, Vec::new());
        for (index, service) in self.services.iter().enumerate() {
            if now >= deadline {
                break;
            }
            calls.push(now);
            now += service.connecting + service.takes;
            if now <= deadline && (service.code != Code::Ok || index == 1) {
                let tie = (now == deadline).then_some(Code::DeadlineExceeded);
                return (tie.into_iter().chain([service.code]).collect(), now, calls);
            }
        }
        (vec![Code::DeadlineExceeded], deadline, calls)
    }
}

/// Calls the answer directly, which is quicker than [`judge_as_server`].
pub fn judge(answer: Answer, scenario: Scenario) -> Outcome {
    let limits = [scenario.most, scenario.reserve];
    judge_call(scenario, &|clients| {
        answer(scenario.request(), clients, limits)
    })
}

/// The answer is a tonic server's method, so the status is the one that its caller sees.
pub fn judge_as_server(answer: Answer, scenario: Scenario) -> Outcome {
    let limits = [scenario.most, scenario.reserve];
    judge_call(scenario, &|clients| {
        serve(move |request| answer(request, clients.clone(), limits)).call(scenario.request())
    })
}

/// A `grpc-timeout` has at most eight digits, so a long one needs a large unit.
fn rounding(left: Duration) -> Duration {
    match left.as_secs() {
        ..100_000 => Duration::ZERO,
        100_000..100_000_000 => secs(1),
        100_000_000..6_000_000_000 => secs(60),
        _ => secs(3600),
    }
}

fn judge_call(
    scenario: Scenario,
    call: &dyn Fn([Client; 2]) -> BoxFuture<'static, Reply>,
) -> Outcome {
    scene(scenario.tell());
    virtual_time_once(async {
        let (start, clients, deadline) = (Instant::now(), scenario.clients(), scenario.deadline());
        grader::trace::deadline_in(deadline);
        let (reply, at) = (call(clients.clone()).await, elapsed());
        sleep(secs(200)).await;
        let (codes, right_at, right_calls) = scenario.right();
        let item = scenario.services[0].reply(0, scenario.question);
        let price = scenario.services[1].reply(1, &item);
        let texts = [scenario.question.to_owned(), item, price];
        for (index, client) in clients.iter().enumerate() {
            let (name, calls) = (NAMES[index], client.calls());
            let times = Vec::from_iter(calls.iter().map(|call| call.at - start));
            let right = Vec::from_iter(right_calls.get(index).copied());
            ensure!(
                times == right,
                expected = "calls to {name} at {right:?}",
                got = "calls at {times:?}",
                hint = "The deadline was at {deadline:?}. Is a call made when time is left, and only then?",
            );
            let Some(call) = calls.first() else { continue };
            let (left, sent, text) = (deadline - times[0], call.timeout, &call.text);
            let digits = match rounding(left) {
                Duration::ZERO => "",
                _ => " A `grpc-timeout` has at most eight digits.",
            };
            ensure!(
                sent.is_some_and(|sent| sent.abs_diff(left) <= rounding(left))
                    && *text == texts[index],
                expected = "{name} is sent {left:?} as its timeout, and the same text as before",
                got = "it was sent {sent:?} and {text:?}",
                hint = "Where is the deadline, and how much time is left when this call begins?{digits}",
            );
        }
        let (right, code) = (
            codes[0],
            reply.as_ref().err().map_or(Code::Ok, Status::code),
        );
        ensure!(
            at == right_at,
            expected = "{right:?} at {right_at:?}",
            got = "{code:?} at {at:?}",
            hint = "`set_timeout` does not limit every part of a call. What limits the rest?",
        );
        ensure!(
            codes.contains(&code),
            expected = "{right:?} at {right_at:?}",
            got = "{code:?}",
            hint = "tonic's timeout and a service can both say `Cancelled`. What tells them apart?",
        );
        let failed = scenario.services[right_calls.len().saturating_sub(1)];
        let is_late = code == Code::DeadlineExceeded && at == deadline;
        let (got, text) = match &reply {
            Ok(response) => (response.get_ref().as_str(), texts[2].as_str()),
            Err(status) => (status.message(), failed.message),
        };
        ensure!(
            got == text || is_late,
            expected = "{text:?}",
            got = "{got:?}",
            hint = "Is the service's answer passed on unchanged?",
        );
        let is_whole =
            |it: &Status| it.details() == DETAILS && it.metadata().contains_key("retry-after");
        ensure!(
            is_late || reply.as_ref().err().is_none_or(is_whole),
            expected = "the failure still has its details and its metadata",
            got = "{reply:?}",
            hint = "A `Status` holds more than a code and a message. Is the same one returned?",
        );
        Ok(())
    })
}

pub fn caller_leaves(answer: Answer, scenario: Scenario) -> Outcome {
    scene(scenario.tell() + " The caller left at 100ms, so tonic dropped the future.");
    virtual_time_once(async {
        let (clients, limits) = (scenario.clients(), [scenario.most, scenario.reserve]);
        let call = answer(scenario.request(), clients.clone(), limits);
        within(millis(100), call).await;
        sleep(secs(200)).await;
        ensure!(
            clients[1].calls().is_empty(),
            expected = "nothing of it goes on running",
            got = "prices was called later",
            hint = "What stops a task that it spawned?",
        );
        Ok(())
    })
}

/// The first reply comes in time, and the answer sees it only when no time is left.
pub fn polled_late(answer: Answer, scenario: Scenario, late_by: Duration) -> Outcome {
    let (deadline, polled) = (scenario.deadline(), scenario.deadline() + late_by);
    scene(scenario.tell() + &format!(" From 100ms until {polled:?}, its task was not polled."));
    virtual_time_once(async {
        let (start, clients) = (Instant::now(), scenario.clients());
        let limits = [scenario.most, scenario.reserve];
        let mut call = answer(scenario.request(), clients.clone(), limits);
        if within(millis(100), &mut call).await.is_none() {
            sleep(polled - elapsed()).await;
            drop(call.await);
        }
        let last = clients[1].calls().last().map(|call| call.at - start);
        ensure!(
            last < Some(deadline),
            expected = "no call from {deadline:?} on, when no time is left",
            got = "prices was called at {polled:?}",
            hint = "Before which of the calls does it test whether any time is left?",
        );
        Ok(())
    })
}
