//! What the book shows of each experiment.

mod comparison;
mod figures;
mod verdicts;

use anyhow::{Context, Result};

pub use comparison::{comparison, conclusion};

use crate::{Fit, Metric, Run, Sheet};

pub struct Experiment {
    pub name: &'static str,
    /// Where the performance chapter first shows it.
    pub page: &'static str,
    /// The cases and sizes for the table with which a run closes.
    pub(crate) headlines: &'static [(&'static str, usize)],
    /// Adds whatever figures the run has the readings for. A comparison of peers has none here.
    draw: Option<fn(&Run, &mut Sheet) -> Result<()>>,
}

#[rustfmt::skip]
pub const EXPERIMENTS: &[Experiment] = &[
    Experiment { name: "lookup", page: "measured", draw: Some(figures::lookup),
        headlines: &[("oldest", 10), ("oldest", 50), ("yours-oldest", 50), ("loop.yours", 50)] },
    Experiment { name: "build", page: "bundles", draw: Some(figures::build),
        headlines: &[("chain", 10), ("bundle", 10), ("yours", 10), ("request.yours", 10)] },
    Experiment { name: "designs", page: "why-a-list", draw: Some(figures::designs),
        headlines: &[("read.copied-map", 50), ("read.ctxtree", 50), ("keyed.yours", 200)] },
    Experiment { name: "locality", page: "cache", draw: Some(figures::locality),
        headlines: &[("packed-warm", 10), ("scattered-cold", 10)] },
    Experiment { name: "cancel", page: "waking", draw: Some(figures::cancel),
        headlines: &[("wide.textbook", 10_000), ("wide.ctxtree", 10_000)] },
    Experiment { name: "checking", page: "checks", draw: Some(figures::checking),
        headlines: &[("alone.textbook", 1), ("alone.ctxtree", 1), ("alone.yours", 1)] },
    Experiment { name: "timers", page: "timers", draw: Some(figures::timers),
        headlines: &[("cost.textbook-awaited", 1), ("cost.ctxtree-awaited", 1)] },
    Experiment { name: "peers", page: "peers", draw: None, headlines: &[] },
    Experiment { name: "shapes", page: "peers", draw: None, headlines: &[] },
];

pub fn experiment(name: &str) -> Result<&'static Experiment> {
    let found = EXPERIMENTS.iter().find(|known| known.name == name);
    found.with_context(|| format!("`{name}` is not in the figures' catalogue"))
}

/// Other programs keep their figures in the same folders, under other names.
pub fn is_of_an_experiment(file: &str) -> bool {
    experiment(file.split(['-', '.']).next().unwrap_or(file)).is_ok()
}

/// Whether `run` replaces that file, if it is there.
pub fn is_of_run(file: &str, run: &Run) -> bool {
    let sheet = file.split('.').next().unwrap_or(file);
    match experiment(&run.experiment) {
        Ok(Experiment { draw: None, .. }) => sheet.split('-').next() == Some(&run.experiment),
        _ => sheet == run.name(),
    }
}

pub fn sheets(runs: &[Run]) -> Result<Vec<Sheet>> {
    let mut sheets = Vec::new();
    for run in runs {
        if let Some(draw) = experiment(&run.experiment)?.draw {
            let mut sheet = run.sheet(&run.name());
            draw(run, &mut sheet)?;
            numbers(run, &mut sheet)?;
            sheets.push(sheet);
        } else {
            sheets.extend(comparison::sheets(run)?);
        }
    }
    Ok(sheets)
}

/// Names every reading, and what is worked out from each series.
fn numbers(run: &Run, sheet: &mut Sheet) -> Result<()> {
    for case in run.cases() {
        for metric in run.metrics(case).filter(|&metric| metric != Metric::Own) {
            let series = run.series(case, metric)?;
            let stem = format!("{case}.{}", metric.name());
            if let [reading] = Vec::from_iter(series.values())[..] {
                sheet.number(&stem, reading.value);
                continue;
            }
            for (size, reading) in &series {
                sheet.number(&format!("{stem}.at-{size}"), reading.value);
            }
            let values = series.values().map(|reading| reading.value);
            sheet.number(&format!("{stem}.most"), values.fold(0.0, f64::max));
            let fit = Fit::of(&series)?;
            sheet.number(&format!("{stem}.slope"), fit.slope);
            sheet.text(&format!("{stem}.r2"), &format!("{:.3}", fit.r_squared));
        }
    }
    Ok(())
}
