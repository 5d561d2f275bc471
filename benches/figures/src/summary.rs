//! The short table with which a run closes.

use anyhow::Result;

use crate::Metric::{Allocations, Instructions, Nanoseconds};
use crate::catalogue::conclusion;
use crate::{EXPERIMENTS, Run, Table, rounded};

/// The runs must be from one machine.
pub fn summary(runs: &[Run]) -> Result<String> {
    let columns = [Nanoseconds, Instructions, Allocations];
    let mut rows = Vec::new();
    for experiment in EXPERIMENTS {
        for &(case, size) in experiment.headlines {
            let cells = columns.map(|metric| {
                let mut own = runs.iter().filter(|run| run.experiment == experiment.name);
                own.find_map(|run| Some(rounded(run.series(case, metric).ok()?.get(&size)?.value)))
            });
            if cells.iter().any(Option::is_some) {
                let id = format!("{}/{case}/{size}", experiment.name);
                rows.push([id].into_iter().chain(cells.map(Option::unwrap_or_default)));
            }
        }
    }
    let mut text = String::new();
    if !rows.is_empty() {
        let mut table = Table::new([""].into_iter().chain(columns.map(|metric| metric.name())));
        rows.into_iter().for_each(|row| table.row(row));
        text = table.to_string();
    }
    for run in runs {
        text.extend(conclusion(run)?.map(|line| format!("ctxtree against its peers: {line}\n")));
    }
    Ok(text)
}
