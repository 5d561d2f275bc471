//! What the book shows of each experiment.

use anyhow::{Context, Result};

use crate::Metric::{self, Allocations, Bytes, Instructions, Nanoseconds};
use crate::number::rounded;
use crate::{Axis, Fit, Plot, Run, Sheet};
use Quote::{At, Most, RSquared, Slope};

pub const EXPERIMENTS: &[Figures] = &[
    Figures {
        name: "build",
        size: "depth",
        size_unit: "values in the context",
        operation: "building and dropping",
        plots: &[Instructions, Nanoseconds, Allocations],
        quotes: &[
            ("chain", Allocations, Slope),
            ("chain", Bytes, Slope),
            ("chain", Instructions, Slope),
            ("chain", Nanoseconds, Slope),
            ("chain", Nanoseconds, At(10)),
        ],
    },
    Figures {
        name: "lookup",
        size: "depth",
        size_unit: "values in the context",
        operation: "one lookup",
        plots: &[Instructions, Nanoseconds],
        quotes: &[
            ("oldest", Instructions, Slope),
            ("oldest", Instructions, RSquared),
            ("oldest", Instructions, At(50)),
            ("missing", Instructions, At(50)),
            ("newest", Instructions, At(50)),
            ("oldest", Allocations, Most),
            ("oldest", Nanoseconds, Slope),
            ("oldest", Nanoseconds, RSquared),
            ("oldest", Nanoseconds, At(10)),
            ("oldest", Nanoseconds, At(50)),
        ],
    },
];

pub struct Figures {
    /// The experiment's name.
    pub name: &'static str,
    pub(crate) size: &'static str,
    pub(crate) size_unit: &'static str,
    /// Follows the metric on the y axis.
    pub(crate) operation: &'static str,
    /// Each gives a figure, named after the metric.
    plots: &'static [Metric],
    /// Each gives one number for the prose, named `CASE.METRIC.QUOTE`.
    quotes: &'static [(&'static str, Metric, Quote)],
}

#[derive(Clone, Copy)]
enum Quote {
    At(usize),
    Most,
    RSquared,
    Slope,
}

/// Other programs keep their figures in the same folders, under other names.
pub fn is_of_an_experiment(file: &str) -> bool {
    let first_word = file.split(['-', '.']).next();
    (EXPERIMENTS.iter()).any(|figures| Some(figures.name) == first_word)
}

pub fn sheets(runs: &[Run]) -> Result<Vec<Sheet>> {
    runs.iter().map(sheet).collect()
}

fn sheet(run: &Run) -> Result<Sheet> {
    let name = &run.experiment;
    let figures = EXPERIMENTS.iter().find(|figures| figures.name == name);
    let figures = figures.with_context(|| format!("`{name}` is not in the figures' catalogue"))?;
    let measured = |metric: Metric| metric.instrument() == run.instrument;

    let mut sheet = Sheet::new(&run.name(), &run.date, &run.machine, &run.tools);
    for &metric in figures.plots.iter().filter(|&&metric| measured(metric)) {
        let x = Axis::linear(figures.size, figures.size_unit);
        let mut plot = Plot::new(x, Axis::linear(figures.operation, metric.name()));
        for case in run.cases() {
            let series = run.series(case, metric)?.into_iter();
            plot = plot.series(case, series.map(|(size, reading)| (size as f64, reading)));
        }
        sheet.figure(metric.name(), &plot)?;
    }
    for &(case, metric, quote) in figures.quotes.iter().filter(|quote| measured(quote.1)) {
        let (suffix, number) = quoted(run, case, metric, quote)?;
        sheet.text(&format!("{case}.{}.{suffix}", metric.name()), &number);
    }
    Ok(sheet)
}

fn quoted(run: &Run, case: &str, metric: Metric, quote: Quote) -> Result<(String, String)> {
    let series = run.series(case, metric)?;
    Ok(match quote {
        At(size) => {
            let missing = || format!("{} has no `{case}` at size {size}", run.name());
            let reading = series.get(&size).with_context(missing)?;
            (format!("at-{size}"), rounded(reading.value))
        }
        Most => {
            let values = series.values().map(|reading| reading.value);
            ("most".into(), rounded(values.fold(0.0, f64::max)))
        }
        RSquared => ("r2".into(), format!("{:.3}", Fit::of(&series)?.r_squared)),
        Slope => ("slope".into(), rounded(Fit::of(&series)?.slope)),
    })
}
