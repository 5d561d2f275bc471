//! The load generator. It is open-loop: a request is due at its planned time, whatever has
//! become of the others, and its latency counts from then.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::{Semaphore, SetOnce};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use super::client::Client;
use super::schedule::Planned;
use super::{Point, SET_UP_LIMIT};
use crate::service::Page;

/// Few enough for the shortest listen queue in common use, which has 128 places.
const CONNECTING_AT_ONCE: usize = 64;
/// A client who stays waits this much longer than the service's own request timeout.
const LEEWAY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Page,
    /// A page without its optional part.
    PartialPage,
    Error,
    /// The client left, or gave up.
    Unanswered,
}

pub struct Visit {
    pub planned: Planned,
    pub ending: Ending,
    pub latency: Duration,
    /// How long after its planned time it was sent, or given up for want of a connection.
    pub lag: Duration,
}

/// A fixed number of open connections, used in turn. A client leaves by closing its connection,
/// and a new one takes its place.
pub struct Clients {
    address: SocketAddr,
    idle: Mutex<VecDeque<Client>>,
    idle_count: Semaphore,
    start: SetOnce<Start>,
}

#[derive(Clone, Copy, Debug)]
struct Start {
    /// The moment from which the schedule counts.
    at: Instant,
    /// For a burst, how long the service took to begin all of it. Patience counts from then.
    head_start: Duration,
    /// Whether more requests will follow, and need a connection in place of each that is closed.
    steady: bool,
}

impl Clients {
    /// Each connection makes one request, which proves that the service has accepted it.
    pub async fn connect(address: SocketAddr, count: usize) -> Result<Arc<Clients>> {
        let greet = async |_| {
            let mut client = Client::connect(address).await?;
            client.get("/health").await?;
            client.response().await?;
            anyhow::Ok(client)
        };
        let connecting = stream::iter(0..count).map(greet);
        let all = connecting
            .buffer_unordered(CONNECTING_AT_ONCE)
            .try_collect();
        let idle = timeout(SET_UP_LIMIT, all).await;
        Ok(Arc::new(Clients {
            address,
            idle: Mutex::new(idle.context("the clients took too long to connect")??),
            idle_count: Semaphore::new(count),
            start: SetOnce::new(),
        }))
    }

    /// `begun` says how long ago the schedule started. A burst is sent before that, and the
    /// service's process holds it at a gate until all of it has arrived.
    pub async fn follow(
        self: &Arc<Self>,
        schedule: &[Planned],
        point: &Point,
        begun: impl Future<Output = Result<Duration>>,
    ) -> Result<Vec<Visit>> {
        let longest = Duration::from(point.limits.request_timeout_ms) + LEEWAY;
        let mut tasks = JoinSet::new();
        let mut visits = Vec::with_capacity(schedule.len());
        let mut unsent = (0..).zip(schedule.iter().copied());
        if point.burst {
            for (product, planned) in &mut unsent {
                tasks.spawn(self.clone().visit(product, planned, longest));
            }
        }
        let head_start = begun.await?;
        let start = Start {
            at: Instant::now() - head_start,
            head_start,
            steady: !point.burst,
        };
        self.start.set(start)?;
        for (product, planned) in unsent {
            sleep_until(start.at + planned.at).await;
            tasks.spawn(self.clone().visit(product, planned, longest));
            while let Some(visit) = tasks.try_join_next() {
                visits.push(visit??);
            }
        }
        while let Some(visit) = tasks.join_next().await {
            visits.push(visit??);
        }
        Ok(visits)
    }

    async fn visit(
        self: Arc<Self>,
        product: u32,
        plan: Planned,
        longest: Duration,
    ) -> Result<Visit> {
        let mut client = None;
        if let Ok(turn) = timeout(longest, self.idle_count.acquire()).await {
            turn?.forget();
            client = self.idle().pop_front();
        }
        if let Some(client) = &mut client {
            let path = format!("/products/{product}?query_ms={}", plan.query_ms);
            client.get(&path).await?;
        }
        let sent = Instant::now();
        let start = self.start.wait().await;
        let due = start.at + plan.at;
        let mut visit = Visit {
            planned: plan,
            ending: Ending::Unanswered,
            latency: due.elapsed(),
            lag: sent.saturating_duration_since(due),
        };
        let Some(mut client) = client else {
            return Ok(visit);
        };
        let leaves = due + start.head_start + plan.patience.unwrap_or(longest);
        let response = timeout_at(leaves, client.response()).await;
        visit.latency = due.elapsed();
        if let Ok(response) = response {
            visit.ending = ending(product, response?)?;
        } else {
            drop(client);
            if !start.steady {
                return Ok(visit);
            }
            client = timeout(SET_UP_LIMIT, Client::connect(self.address)).await??;
        }
        self.idle().push_back(client);
        self.idle_count.add_permits(1);
        Ok(visit)
    }

    pub fn hang_up(&self) {
        self.idle().drain(..).for_each(Client::reset);
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<Client>> {
        self.idle.lock().expect("nothing panics under this lock")
    }
}

fn ending(product: u32, (status, body): (u16, Vec<u8>)) -> Result<Ending> {
    if status != 200 {
        return Ok(Ending::Error);
    }
    let page: Page = serde_json::from_slice(&body)?;
    let right = page.price == 100 + i64::from(product);
    ensure!(right, "request {product} was given another's price");
    Ok(page.stars.map_or(Ending::PartialPage, |_| Ending::Page))
}
