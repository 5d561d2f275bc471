//! The scenarios and clauses of `streams/live_scores`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Path;
use axum::routing::get;
use futures::StreamExt;
use futures::future::{BoxFuture, LocalBoxFuture};
use futures::stream::{self, BoxStream};
use grader::scenarios::Draw;
use grader::time::{elapsed, millis, secs, settle, tasks_left, virtual_time_once, within};
use grader::{Outcome, ensure, scene};
use tokio::io::AsyncReadExt;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::source::{Shared, Source, Usage, arrivals, told, told_values, values};
use crate::{Client, Response, Server};

pub type Answer =
    fn(Server, Router, Scores, BoxFuture<'static, ()>, Duration) -> LocalBoxFuture<'static, ()>;

/// The scores of a match.
#[derive(Clone)]
pub struct Scores {
    arrivals: Arc<[Duration]>,
    texts: Arc<[String]>,
    subscriptions: Shared<Vec<(Duration, Shared<Usage>)>>,
}

impl Scores {
    /// Each score from now on. The stream never ends.
    pub fn subscribe(&self) -> BoxStream<'static, String> {
        let now = elapsed();
        let coming = self.since(now).map(|(at, score)| (at, Some(score)));
        let (source, usage) = Source::new(coming, &CancellationToken::new());
        self.subscriptions.get().push((now, usage));
        source.boxed()
    }

    fn since(&self, start: Duration) -> impl Iterator<Item = (Duration, String)> {
        let all = self.arrivals.iter().zip(self.texts.iter());
        let later = all.filter(move |(at, _)| **at >= start);
        later.map(|(at, text)| (*at, text.clone()))
    }
}

fn score(goals: usize) -> String {
    format!("{goals}:0")
}

/// One client. Unless it joins later, the first connects at 1 ms, the second at 2 ms, and so on.
#[derive(Clone, Copy, PartialEq)]
enum Visitor {
    Watches,
    ReadsFrom(Duration),
    LeavesAt(Duration),
    JoinsAt(Duration),
    /// Sends the end of its request for `/scores` at that time, which is after the signal.
    AsksUntil(Duration),
    GetsReportAt(Duration),
    /// The response's head comes at once, and its body at that time.
    DownloadsUntil(Duration),
}

impl Visitor {
    fn connects(self, index: usize) -> Duration {
        match self {
            Visitor::JoinsAt(time) => time,
            _ => millis(index as u64 + 1),
        }
    }
}

struct Scenario {
    arrivals: Vec<Duration>,
    texts: Vec<String>,
    visitors: Vec<Visitor>,
    signal: Duration,
    grace: Duration,
}

fn beside(visitors: &[Visitor]) -> Scenario {
    Scenario {
        arrivals: vec![secs(10), secs(20), secs(90)],
        texts: Vec::from_iter((0..3).map(score)),
        visitors: visitors.to_vec(),
        signal: secs(30),
        grace: secs(10),
    }
}

pub fn watchers(answer: Answer) -> Outcome {
    beside(&[Visitor::Watches; 2]).check(answer)?;
    let late = Visitor::JoinsAt(secs(15));
    beside(&[Visitor::Watches, late]).check(answer)?;
    beside(&[Visitor::LeavesAt(secs(12)), late]).check(answer)?;
    for texts in [["1:0"; 3], ["bye", " 1 : 0 ", "0:0"]] {
        let mut scenario = beside(&[Visitor::Watches]);
        scenario.texts = Vec::from(texts.map(String::from));
        scenario.check(answer)?;
    }
    Ok(())
}

pub fn report(answer: Answer) -> Outcome {
    beside(&[Visitor::Watches, Visitor::GetsReportAt(secs(34))]).check(answer)?;
    beside(&[Visitor::Watches, Visitor::DownloadsUntil(secs(34))]).check(answer)
}

pub fn client_that_does_not_read(answer: Answer) -> Outcome {
    beside(&[Visitor::ReadsFrom(secs(3600))]).check(answer)
}

pub fn slow_client(answer: Answer) -> Outcome {
    let mut scenario = beside(&[Visitor::ReadsFrom(secs(35)); 8]);
    // More than hyper buffers, so it is not polling the streams when the shutdown begins.
    scenario.arrivals = vec![secs(10); 60];
    scenario.texts = Vec::from_iter((0..60).map(score));
    scenario.check(answer)?;
    // More than a channel of an ordinary size holds, for a client that catches up in time.
    let mut scenario = beside(&[Visitor::ReadsFrom(secs(20))]);
    scenario.arrivals = vec![secs(10); 1100];
    scenario.texts = Vec::from_iter((0..1100).map(score));
    scenario.check(answer)
}

pub fn request_that_ends_after_the_signal(answer: Answer) -> Outcome {
    let slow = Visitor::AsksUntil(secs(32));
    beside(&[slow]).check(answer)?;
    beside(&[Visitor::Watches, slow]).check(answer)
}

pub fn signal_before_the_start(answer: Answer) -> Outcome {
    let mut scenario = beside(&[]);
    scenario.signal = Duration::ZERO;
    scenario.check(answer)
}

pub fn any(draw: &mut Draw, answer: Answer) -> Outcome {
    // Every client has connected by then.
    let start = millis(10);
    let arrivals = Vec::from_iter(arrivals(draw, 4).into_iter().map(|at| start + at));
    let (signal, grace) = (start + draw.delay(), draw.limit());
    let visitors = Vec::from_iter((0..draw.size(3)).map(|_| {
        let time = draw.pick(&[start, signal]) + draw.delay();
        draw.pick(&[
            Visitor::Watches,
            Visitor::ReadsFrom(time),
            Visitor::LeavesAt(time),
            Visitor::GetsReportAt(time),
            Visitor::DownloadsUntil(time),
        ])
    }));
    let odd = ["0:0", "bye", " 1 : 0 ", "é"].map(String::from);
    let scenario = Scenario {
        texts: values(draw, arrivals.len(), score, &odd),
        arrivals,
        visitors,
        signal,
        grace,
    };
    scenario.check(answer)
}

async fn until(time: Duration) {
    if time > elapsed() {
        sleep(time - elapsed()).await;
    }
}

async fn slow_report(Path(ready_at): Path<u64>) -> &'static str {
    until(millis(ready_at)).await;
    "the report"
}

async fn slow_download(ready_at: Path<u64>) -> Body {
    Body::from_stream(stream::once(slow_report(ready_at)).map(Ok::<_, Infallible>))
}

async fn visit(visitor: Visitor, connects: Duration, client: Client, received: Shared<Vec<u8>>) {
    until(connects).await;
    let path = match visitor {
        Visitor::GetsReportAt(time) => format!("/report/{}", time.as_millis()),
        Visitor::DownloadsUntil(time) => format!("/download/{}", time.as_millis()),
        _ => "/scores".to_owned(),
    };
    let mut connection = match visitor {
        Visitor::AsksUntil(time) => client.open_slowly(&path, until(time)).await,
        _ => client.open(&path).await,
    };
    let read = async {
        let mut buffer = [0; 64];
        while let Ok(count @ 1..) = connection.read(&mut buffer).await {
            received.get().extend(&buffer[..count]);
        }
    };
    match visitor {
        Visitor::LeavesAt(time) => _ = timeout(time - connects, read).await,
        Visitor::ReadsFrom(time) => {
            until(time).await;
            read.await;
        }
        _ => read.await,
    }
}

impl Scenario {
    fn tell(&self) {
        let mut text = format!("Scores arrived: {}.", told(&self.arrivals));
        text += &told_values("scores", &self.texts, score);
        let mut first = 1;
        for alike in self.visitors.chunk_by(|a, b| a == b) {
            let does = match alike[0] {
                Visitor::Watches => "read `/scores`".to_owned(),
                Visitor::ReadsFrom(at) => {
                    format!("opened `/scores`, and read nothing until {at:?}")
                }
                Visitor::LeavesAt(at) => format!("read `/scores`, and would leave at {at:?}"),
                Visitor::JoinsAt(at) => format!("opened `/scores` at {at:?}"),
                Visitor::AsksUntil(at) => {
                    format!("began a request for `/scores`, and sent the end of it at {at:?}")
                }
                Visitor::DownloadsUntil(at) => {
                    format!("got a report whose body lasted until {at:?}")
                }
                Visitor::GetsReportAt(at) => format!("asked for a report, which took until {at:?}"),
            };
            text += &match alike.len() {
                1 => format!(" Client {first} {does}."),
                count => format!(" Clients {first} to {} each {does}.", first + count - 1),
            };
            first += alike.len();
        }
        let grace = match self.grace {
            Duration::MAX => "`Duration::MAX`".to_owned(),
            grace => format!("{grace:?}"),
        };
        let signal = self.signal;
        scene(format!(
            "{text} `signal` finished at {signal:?}, and `grace` was {grace}."
        ));
    }

    fn end_of(&self, visitor: Visitor) -> Duration {
        match visitor {
            Visitor::Watches | Visitor::LeavesAt(_) | Visitor::JoinsAt(_) => self.signal,
            Visitor::ReadsFrom(at)
            | Visitor::AsksUntil(at)
            | Visitor::GetsReportAt(at)
            | Visitor::DownloadsUntil(at) => self.signal.max(at),
        }
    }

    fn check(&self, answer: Answer) -> Outcome {
        self.tell();
        virtual_time_once(async {
            let (server, client) = Server::with_client();
            let has_drained = server.has_drained.clone();
            let scores = Scores {
                arrivals: self.arrivals.as_slice().into(),
                texts: self.texts.as_slice().into(),
                subscriptions: Shared::default(),
            };
            let (mut tasks, mut received) = (Vec::new(), Vec::new());
            for (index, visitor) in self.visitors.iter().enumerate() {
                let bytes = Shared::default();
                let visit = visit(
                    *visitor,
                    visitor.connects(index),
                    client.clone(),
                    bytes.clone(),
                );
                tasks.push(AbortOnDropHandle::new(grader::task::spawn(visit)));
                received.push(bytes);
            }
            let signal_at = self.signal;
            let signal = Box::pin(async move {
                until(signal_at).await;
                grader::trace::cancel("`signal` finished");
            });
            let app = Router::new()
                .route("/report/{ready_at}", get(slow_report))
                .route("/download/{ready_at}", get(slow_download));

            let ends = self.visitors.iter().map(|visitor| self.end_of(*visitor));
            let drained = ends.max().unwrap_or(signal_at);
            let deadline = signal_at.saturating_add(self.grace);
            let due = drained.min(deadline);
            let serving = answer(server, app, scores.clone(), signal, self.grace);
            let returned = within(due + secs(600), serving).await.map(|()| elapsed());
            let (at, has_drained) = (elapsed(), has_drained.is_cancelled());
            let hint = match (at < due, drained < deadline) {
                (true, _) => "When does `grace` begin, and which responses were still running?",
                (false, true) => "axum waits for every response. What ends the stream of scores?",
                (false, false) => "One response cannot end in time. What limits the wait for it?",
            };
            let does = returned.map_or("was still running", |_| "returned");
            ensure!(
                returned == Some(due),
                expected = "it returns at {due:?}",
                got = "it {does} at {at:?}",
                hint = "{hint}",
            );
            ensure!(
                has_drained || drained >= deadline || self.visitors.is_empty(),
                expected = "it returns when the last response has been sent",
                got = "it returned before `server.run` had finished",
                hint = "The process ends when `serve` returns. Has each client been sent `bye`?",
            );
            settle().await;
            for (number, bytes) in received.iter().enumerate() {
                if self.end_of(self.visitors[number]) < deadline {
                    self.was_served(number, &Response::parse(&bytes.get()), &scores)?;
                }
            }
            drop(tasks);
            ensure!(
                tasks_left().await == 0,
                expected = "no task is left once it has returned and the clients have gone",
                got = "a task that it spawned was still alive",
                hint = "What ends that task when the server has stopped?",
            );
            Ok(())
        })
    }

    fn was_served(&self, index: usize, response: &Response, scores: &Scores) -> Outcome {
        let (visitor, number, signal) = (self.visitors[index], index + 1, self.signal);
        let (status, state, events) = (response.status, response.state(), response.events());
        if let Visitor::GetsReportAt(_) | Visitor::DownloadsUntil(_) = visitor {
            let body = &response.body;
            ensure!(
                status == 200 && body == "the report",
                expected = "client {number} gets its report",
                got = "status {status}, with the body {body:?}",
                hint =
                    "Are the routes of `app` still served, and does the shutdown let them finish?",
            );
            return Ok(());
        }
        // An answer may also share one subscription between its clients.
        let subscriptions = scores.subscriptions.get();
        let connected = match visitor {
            Visitor::AsksUntil(at) => at,
            _ => visitor.connects(index),
        };
        let own = subscriptions.iter().find(|(at, _)| *at == connected);
        let usage = own.map(|(_, usage)| usage.get());
        if let Visitor::LeavesAt(left) = visitor
            && left <= signal
        {
            ensure!(
                usage.is_none_or(|usage| usage.dropped_at.is_some_and(|at| at <= left)),
                expected = "the stream of client {number} is dropped when it leaves at {left:?}",
                got = "that stream was still alive afterwards",
                hint =
                    "Who owns the stream, and how does that owner learn that the client has left?",
            );
            return Ok(());
        }
        ensure!(
            status == 200 && response.is_complete && events.last() == Some(&"bye"),
            expected = "client {number} gets a complete body, whose last event is \"bye\"",
            got = "status {status}, and a {state} body with the events {events:?}",
            hint =
                "Which part of the stream does the shutdown end, and what comes after that part?",
        );
        let sent = &events[..events.len() - 1];
        let all = Vec::from_iter(scores.since(connected));
        let before = all.partition_point(|(at, _)| *at < signal);
        let most = all.partition_point(|(at, _)| *at <= signal);
        let taken = usage.as_ref().map_or(&[][..], |usage| &usage.taken);
        ensure!(
            sent.len() <= most && taken.iter().all(|taken| taken.at <= signal),
            expected = "no score is taken for client {number} after {signal:?}",
            got = "it took more, and sent {events:?}",
            hint = "When a score is waiting and the shutdown has begun, which is polled first?",
        );
        // A client that was not reading misses the scores that were still in its stream.
        let least = match visitor {
            Visitor::ReadsFrom(at) if at >= signal => 0,
            _ => before,
        };
        let right = all.iter().take(sent.len().max(least));
        let right = Vec::from_iter(right.map(|(_, score)| score.as_str()));
        let (expected, got) = (format!("{right:?}"), format!("{events:?}"));
        let (count, sent_count) = (right.len(), sent.len());
        ensure!(
            sent == right,
            expected =
                "client {number} gets {count} of the scores, and then \"bye\": {expected:.200}",
            got = "it got {sent_count}: {got:.200}",
            hint = "Is each score sent once and in order, for as long as the server is running?",
        );
        Ok(())
    }
}
