//! The process that runs the service for one run.
//!
//! The two processes exchange lines of JSON over pipes, so that no URL is in a command line or
//! an environment. The service's process shuts down when its input ends.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Context as _, Result, anyhow};
use axum::middleware;
use ctxtree::Context;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::{sleep, timeout};

use super::SET_UP_LIMIT;
use super::gate::Gate;
use super::watch::{LOOK_EVERY, Observed, watch};
use crate::service::{Config, Service, Urls, listen};

#[derive(Deserialize, Serialize)]
pub struct Setup {
    pub urls: Urls,
    pub config: Config,
    /// Hold requests back until there are this many.
    pub gate: Option<usize>,
}

/// The experiment's end of the pipes. Dropping it lets the service stop its queries and exit.
/// A kill in mid-run would leave them running, and cut off cancel requests on their way.
pub struct Host {
    pub address: SocketAddr,
    pipes: Pipes,
    process: Child,
}

impl Host {
    pub async fn start(setup: &Setup) -> Result<Host> {
        let mut command = Command::new(env::current_exe()?);
        // Out of Ctrl-C's reach, so that its end is never mistaken for a failure.
        #[cfg(unix)]
        command.process_group(0);
        let mut process = command
            .arg("host")
            .env_remove("GATEWAY_POSTGRES")
            .env_remove("GATEWAY_REDIS")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start the service's process")?;
        let mut pipes = Pipes {
            input: process.stdin.take().expect("it is piped"),
            output: BufReader::new(process.stdout.take().expect("it is piped")).lines(),
            limit: SET_UP_LIMIT + 3 * setup.config.sub_deadline,
        };
        Ok(Host {
            address: pipes.ask(setup).await?,
            pipes,
            process,
        })
    }

    /// Returns when any gate has let every request through, with how long ago it opened.
    pub async fn begin(&mut self) -> Result<Duration> {
        self.pipes.ask(&"begin").await
    }

    /// Waits for the work that departed clients left behind, so that all of it is counted.
    pub async fn finish(&mut self) -> Result<Observed> {
        self.pipes.ask(&"finish").await
    }

    /// After [`finish`](Self::finish), frees the pool's connections for the next run.
    pub async fn kill(mut self) -> Result<()> {
        Ok(self.process.kill().await?)
    }
}

struct Pipes {
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
    limit: Duration,
}

impl Pipes {
    async fn ask<T: DeserializeOwned>(&mut self, message: &impl Serialize) -> Result<T> {
        const GONE: &str = "the service's process has ended";
        let line = serde_json::to_string(message)? + "\n";
        self.input.write_all(line.as_bytes()).await.context(GONE)?;
        let reply = timeout(self.limit, self.output.next_line()).await;
        let reply = reply.context("the service's process does not answer")??;
        Ok(serde_json::from_str(&reply.context(GONE)?)?)
    }
}

/// The body of the service's process.
pub async fn host(ctx: &Context) -> Result<()> {
    let (ctx, stop) = ctx.with_cancel();
    let (lines, mut input) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let read = io::stdin().lines().map_while(Result::ok);
        read.for_each(|line| drop(lines.send(line)));
        stop.cancel();
    });
    let result = serve(&ctx, &mut input).await;
    // With the experiment gone, nobody is waiting for a result.
    if ctx.is_done() { Ok(()) } else { result }
}

async fn serve(ctx: &Context, input: &mut UnboundedReceiver<String>) -> Result<()> {
    let setup = input.recv().await.unwrap_or_default();
    let setup: Setup = serde_json::from_str(&setup).map_err(|_| anyhow!("bad set-up"))?;
    let (connecting, _guard) = ctx.with_timeout(SET_UP_LIMIT);
    let service = Arc::new(Service::connect(&connecting, &setup.urls, setup.config).await?);
    let listener = listen((Ipv4Addr::LOCALHOST, 0).into())?;
    reply(&listener.local_addr()?)?;

    let gate = setup
        .gate
        .map(|crowd| Arc::new(Gate::for_a_crowd_of(crowd)));
    let mut router = service.router();
    if let Some(gate) = gate.clone() {
        let hold = move |request, next| gate.clone().hold(request, next);
        router = router.layer(middleware::from_fn(hold));
    }
    let serving = (ctx.clone(), service.clone());
    let serving = tokio::spawn(async move { serving.1.serve(&serving.0, listener, router).await });
    match ctx.run(observe(ctx, &service, gate, input)).await {
        Ok(Err(error)) if !ctx.is_done() => Err(error),
        _ => Ok(serving.await?),
    }
}

/// Answers `begin` and `finish`.
async fn observe(
    ctx: &Context,
    service: &Service,
    gate: Option<Arc<Gate>>,
    input: &mut UnboundedReceiver<String>,
) -> Result<()> {
    input.recv().await;
    let mut observed = Observed::default();
    let mut head_start = Duration::ZERO;
    if let Some(gate) = gate {
        head_start = gate.let_through().await;
        // The gate held this many at once.
        observed.peak_in_flight = gate.crowd;
    }
    reply(&head_start)?;
    let finished = async {
        input.recv().await;
        while service.metrics.in_flight.get() > 0 {
            sleep(LOOK_EVERY).await;
        }
        service.pool.fill(ctx).await
    };
    tokio::select! {
        failed = watch(service, head_start, &mut observed) => failed?,
        finished = finished => finished?,
    }
    let metrics = &service.metrics;
    reply(&Observed {
        pool_exhaustions: metrics.pool_exhaustions.get(),
        wasted_seconds: metrics.wasted_seconds.get(),
        cancelled: metrics.cancelled.get(),
        timed_out: metrics.timed_out.get(),
        refused: metrics.refused.get(),
        failed: metrics.failed.get(),
        cancel_requests: metrics.cancel_requests.get(),
        connections_discarded: metrics.connections_discarded.get(),
        ..observed
    })
}

fn reply(message: &impl Serialize) -> Result<()> {
    use io::Write;
    Ok(writeln!(
        io::stdout(),
        "{}",
        serde_json::to_string(message)?
    )?)
}
