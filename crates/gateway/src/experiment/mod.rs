//! The load experiment.
//!
//! This process holds the clients and any stand-ins. Each run has a new process for the service,
//! so that its descriptors and memory are its own.

mod capacity;
mod client;
mod contender;
mod gate;
mod host;
mod load;
mod open_files;
mod point;
mod progress;
mod report;
mod schedule;
mod watch;

pub use contender::Contender;
pub use host::host;
pub use open_files::allow_open_files;
pub use point::{Limits, Millis, Point, percent, ratio};
pub use report::{Comparison, Outcome, sweep_table};
pub use watch::Moment;

use std::time::Duration;

use anyhow::{Context as _, Result};
use ctxtree::Context;

use crate::backends::Backends;
use crate::service::{self, Cache};
use host::{Host, Setup};
use load::Clients;
use progress::Progress;

/// For anything that happens before or after the load.
const SET_UP_LIMIT: Duration = Duration::from_secs(60);
/// For the first contact with a server.
const REACH_LIMIT: Duration = Duration::from_secs(10);

/// One comparison to make.
pub struct Trial {
    pub point: Point,
    pub contenders: Vec<Contender>,
}

/// Runs trials that share a pool's size and query times, and so one measured capacity.
pub async fn run(ctx: &Context, backends: &Backends, trials: &[Trial]) -> Result<Vec<Comparison>> {
    let first = &trials.first().context("there is nothing to run")?.point;
    reach(ctx, backends, &first.limits).await?;
    eprintln!("Measuring the pool's capacity on {}", backends.description);
    let capacity = capacity::measure(ctx, &backends.urls.postgres, first).await?;
    let mut progress = Progress::over(trials);
    let mut comparisons = Vec::new();
    for Trial { point, contenders } in trials {
        let schedule = schedule::plan(point, capacity);
        let mut strategies = Vec::new();
        for &contender in contenders {
            let running = async {
                let setup = Setup {
                    urls: backends.urls.clone(),
                    config: contender.config(point, capacity),
                    gate: point.burst.then_some(schedule.len()),
                };
                let mut host = Host::start(&setup).await?;
                let clients = Clients::connect(host.address, point.connections).await?;
                let visits = clients.follow(&schedule, point, host.begin()).await?;
                let observed = host.finish().await?;
                clients.hang_up();
                host.kill().await?;
                anyhow::Ok(Outcome::new(point, &visits, observed))
            };
            let outcome = progress.show(contender, point, running).await?;
            strategies.push((contender, outcome));
        }
        comparisons.push(Comparison {
            connections: point.connections,
            backends: backends.description.clone(),
            capacity_per_second: capacity,
            requests: schedule.len(),
            point: point.clone(),
            strategies: strategies.into_iter().collect(),
        });
    }
    Ok(comparisons)
}

/// Fails within seconds, and with the server's name, if either cannot be used.
pub async fn reach(ctx: &Context, backends: &Backends, limits: &Limits) -> Result<()> {
    let (ctx, _guard) = ctx.with_timeout(REACH_LIMIT);
    let config = service::Config {
        pool_size: 1,
        ..limits.config()
    };
    let pool = service::Pool::new(&backends.urls.postgres, &config, &service::Metrics::new())?;
    let redis = async {
        let cache = Cache::connect(&ctx, &backends.urls.redis).await?;
        cache.reserved(&ctx, 0).await
    };
    let (postgres, redis) = tokio::join!(pool.fill(&ctx), redis);
    explained(postgres, "PostgreSQL")?;
    explained(redis.map(drop), "Redis")
}

fn explained(result: Result<(), service::Error>, server: &str) -> Result<()> {
    let cause = match result {
        Err(service::Error::Done(_)) => anyhow::anyhow!("no answer within {REACH_LIMIT:?}"),
        Err(service::Error::Failed(_, cause)) => anyhow::Error::from_boxed(cause),
        other => return Ok(other?),
    };
    Err(cause.context(format!("cannot use {server} at the URL given")))
}
