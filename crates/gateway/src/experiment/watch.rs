//! Watches the service from inside its process.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::time::{Instant, MissedTickBehavior, interval};

use crate::service::Service;

pub const LOOK_EVERY: Duration = Duration::from_millis(10);
/// Counting 10,000 descriptors takes milliseconds, so it is done less often.
const MEASURE_EVERY: Duration = Duration::from_millis(250);

/// What the service's process saw of a run.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Observed {
    pub pool_exhaustions: u64,
    pub wasted_seconds: f64,
    pub cancelled: u64,
    pub timed_out: u64,
    pub refused: u64,
    pub failed: u64,
    pub cancel_requests: u64,
    pub connections_discarded: u64,
    pub peak_in_flight: usize,
    pub peak_tasks: usize,
    pub peak_descriptors: usize,
    pub peak_memory_bytes: u64,
    pub timeline: Vec<Moment>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Moment {
    pub ms: u64,
    pub in_flight: usize,
    /// So far.
    pub pool_exhaustions: u64,
}

/// Samples until it is dropped. The run began `head_start` ago.
pub async fn watch(service: &Service, head_start: Duration, observed: &mut Observed) -> Result<()> {
    let (began, runtime) = (Instant::now(), tokio::runtime::Handle::current().metrics());
    let [mut look, mut measure] = [LOOK_EVERY, MEASURE_EVERY].map(interval);
    look.set_missed_tick_behavior(MissedTickBehavior::Skip);
    measure.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let (mut system, this) = (System::new()?, sysinfo::get_current_pid()?);
    let in_flight = || service.metrics.in_flight.get() as usize;
    loop {
        tokio::select! {
            biased;
            // This is not a task, so it holds up no worker thread.
            due = measure.tick() => {
                observed.timeline.push(Moment {
                    ms: (head_start + due.saturating_duration_since(began)).as_millis() as u64,
                    in_flight: in_flight(),
                    pool_exhaustions: service.metrics.pool_exhaustions.get(),
                });
                let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
                system.refresh_processes_specifics(ProcessesToUpdate::Some(&[this]), true, memory);
                let process = system.process(this).context("cannot inspect this process")?;
                let descriptors = process.open_files().unwrap_or(0);
                observed.peak_descriptors = observed.peak_descriptors.max(descriptors);
                observed.peak_memory_bytes = observed.peak_memory_bytes.max(process.memory());
            }
            _ = look.tick() => {
                observed.peak_in_flight = observed.peak_in_flight.max(in_flight());
                observed.peak_tasks = observed.peak_tasks.max(runtime.num_alive_tasks());
            }
        }
    }
}
