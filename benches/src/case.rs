//! What there is to measure.

use figures::{Metric, Point, Reading};
use serde::{Deserialize, Serialize};

use crate::Meter;

/// One line of a plot: an operation at each of several sizes.
pub struct Case {
    pub experiment: &'static str,
    /// `GROUP.SERIES`, or only the series. The cases of a group share a plot.
    pub name: String,
    pub sizes: &'static [usize],
    pub metrics: &'static [Metric],
    /// How many operations the meter is given at once. Every reading is divided by it.
    pub batch: usize,
    pub run: Run,
}

/// Sets up for a size, which is not measured, and hands the meter an operation.
pub type Run = fn(usize, Meter);

impl Case {
    pub(crate) fn probes(&self) -> impl Iterator<Item = Probe> {
        self.sizes.iter().map(|&size| Probe {
            experiment: self.experiment.to_owned(),
            case: self.name.clone(),
            size,
            metrics: self.metrics.to_owned(),
            batch: self.batch,
        })
    }
}

/// A case at one size, in the form in which processes tell each other of it.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Probe {
    pub experiment: String,
    pub case: String,
    pub size: usize,
    pub metrics: Vec<Metric>,
    pub batch: usize,
}

impl Probe {
    pub fn id(&self) -> String {
        format!("{}/{}/{}", self.experiment, self.case, self.size)
    }

    pub fn wants(&self, metric: Metric) -> bool {
        self.metrics.contains(&metric)
    }

    /// `readings` are for a whole batch.
    pub fn point(&self, readings: impl IntoIterator<Item = (Metric, Reading)>) -> Point {
        let each = |(metric, reading): (_, Reading)| (metric, reading.per(self.batch as f64));
        Point {
            case: self.case.clone(),
            size: self.size,
            readings: readings.into_iter().map(each).collect(),
        }
    }
}
