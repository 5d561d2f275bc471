//! Drives the bookshop's service from outside, with one property for each symptom.
//!
//! A property must hold whatever the state of the other seven faults, so its scenarios stay clear
//! of them. For example, only [`load`] has enough clients to reach the limit on requests. A lesson
//! says what an operator would see, and never the cause.

mod balances;
mod delivery;
mod exports;
mod load;
mod orders;
mod prices;
mod search;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::BoxFuture;
use grader::task::spawn;
use grader::time::{elapsed, secs, settle};
use grader::{Outcome, ensure};
use tokio::io::{DuplexStream, duplex};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::shop::{Error, NEVER, Reply, Request, World};

pub use balances::balances;
pub use delivery::delivery;
pub use exports::exports;
pub use load::load;
pub use orders::{backlog, charges, shutdown};
pub use prices::prices;
pub use search::search;

const GRACE: Duration = secs(10);

/// The answer's public interface.
pub trait Service: Send + Sync {
    fn handle(&self, id: u64, request: Request) -> BoxFuture<'_, Result<Reply, Error>>;
    fn shutdown(&self) -> BoxFuture<'_, ()>;
}

pub type Start = fn(Arc<World>, DuplexStream) -> Arc<dyn Service>;

/// A running service in its world.
struct Shop {
    service: Arc<dyn Service>,
    world: Arc<World>,
    feed: DuplexStream,
}

impl Shop {
    fn open(start: Start, world: World) -> Shop {
        // The line at which the service waits would give the cause away.
        grader::trace::out_of_sight();
        let (world, (feed, theirs)) = (Arc::new(world), duplex(256));
        let service = start(world.clone(), theirs);
        Shop {
            service,
            world,
            feed,
        }
    }

    /// A client that waits for its answer.
    fn ask(&self, id: u64, request: Request) -> Client {
        self.visit(id, request, Visit::default())
    }

    fn visit(&self, id: u64, request: Request, visit: Visit) -> Client {
        let service = self.service.clone();
        Client::new(Box::pin(async move {
            if !visit.arrives.is_zero() {
                sleep(visit.arrives).await;
            }
            let patience = visit.patience.unwrap_or(NEVER);
            Some(match timeout(patience, service.handle(id, request)).await {
                Ok(Ok(reply)) => format!("{reply:?}"),
                Ok(Err(error)) => format!("{error:?}"),
                Err(_) => return None,
            })
        }))
    }

    fn shut_down_at(&self, time: Duration) -> Client {
        let service = self.service.clone();
        Client::new(Box::pin(async move {
            sleep(time).await;
            service.shutdown().await;
            Some(String::new())
        }))
    }
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// From now.
    arrives: Duration,
    /// How long it waits before it disconnects.
    patience: Option<Duration>,
}

impl Visit {
    /// Follows a subject such as "Customer 1 asked".
    fn words(&self) -> String {
        let leaving = |time| format!(", and would wait only {time:?}");
        let leaving = self.patience.map_or(String::new(), leaving);
        format!("{}{leaving}", at(self.arrives))
    }
}

struct Client {
    task: JoinHandle<()>,
    /// What it was told, and when.
    answer: Arc<OnceLock<(String, Duration)>>,
}

impl Client {
    fn new(call: BoxFuture<'static, Option<String>>) -> Client {
        let answer = Arc::new(OnceLock::new());
        let slot = answer.clone();
        let task = spawn(async move {
            if let Some(text) = call.await {
                slot.get_or_init(|| (text, elapsed()));
            }
        });
        Client { task, answer }
    }

    fn is_waiting(&self) -> bool {
        !self.task.is_finished()
    }

    fn told(&self) -> &str {
        self.answer.get().map_or("no answer", |(text, _)| text)
    }

    fn told_at(&self) -> Option<Duration> {
        self.answer.get().map(|(_, at)| *at)
    }

    fn story(&self) -> String {
        let when = self.told_at().map(|time| format!(" {}", at(time)));
        format!("{}{}", self.told(), when.unwrap_or_default())
    }

    fn was_told(&self, answer: &str, by: Duration) -> Outcome {
        let story = self.story();
        ensure!(
            self.told() == answer && self.told_at() <= Some(by),
            expected = "the client gets {answer} by {by:?}",
            got = "it got {story}",
            hint = "Compare that with the promises at the top of the file.",
        );
        Ok(())
    }
}

/// Moves the clock on, and lets everything happen that is due by then.
async fn pass(time: Duration) {
    sleep(time).await;
    settle().await;
}

fn at(time: Duration) -> String {
    match time {
        Duration::ZERO => "at 0s".to_owned(),
        _ => format!("at {time:?}"),
    }
}

/// Follows "answered".
fn after(delay: Duration) -> String {
    match delay {
        NEVER => "only after many hours".to_owned(),
        Duration::ZERO => "at once".to_owned(),
        _ => format!("after {delay:?}"),
    }
}
