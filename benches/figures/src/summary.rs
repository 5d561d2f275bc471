//! Results as tables, for the book and for the terminal.

use std::collections::BTreeMap;

use crate::number::rounded;
use crate::{Metric, Run};

/// Each case at its smallest and largest size. The runs must be from one machine.
pub fn summary(runs: &[Run]) -> String {
    use Metric::{Allocations, Bytes, Instructions, Nanoseconds};
    const COLUMNS: [Metric; 4] = [Instructions, Nanoseconds, Allocations, Bytes];

    let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
    for run in runs {
        for case in run.points.chunk_by(|a, b| a.case == b.case) {
            for point in [&case[0], &case[case.len() - 1]] {
                let row = rows.entry((&run.experiment, &point.case, point.size));
                row.or_default().extend(point.readings.clone());
            }
        }
    }
    let line = |title: &str, cells: [String; 4]| {
        let cells = String::from_iter(cells.map(|cell| format!("{cell:>14}")));
        format!("{title:20}{cells}\n")
    };
    let mut table = line("", COLUMNS.map(|metric| metric.name().to_owned()));
    for ((experiment, case, size), readings) in rows {
        let cell = |metric| readings.get(&metric).map(|reading| rounded(reading.value));
        let cells = COLUMNS.map(|metric| cell(metric).unwrap_or("-".into()));
        table += &line(&format!("{experiment}/{case}/{size}"), cells);
    }
    table
}
