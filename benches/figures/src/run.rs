//! The stored form of results: one JSON file for each experiment and instrument.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::folder::replace;
use crate::{Machine, is_of_an_experiment};

/// Raise it when a file of today's format would no longer be read correctly.
pub const FORMAT: u32 = 1;

/// One experiment, measured by one instrument on one machine.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Run {
    pub format: u32,
    pub experiment: String,
    pub instrument: Instrument,
    pub date: String,
    pub machine: Machine,
    pub tools: Vec<String>,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Instrument {
    Counts,
    Times,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Point {
    pub case: String,
    /// What the experiment varies, such as the depth of a chain.
    pub size: usize,
    pub readings: BTreeMap<Metric, Reading>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    Instructions,
    Nanoseconds,
    Allocations,
    Bytes,
}

/// The cost of one operation.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Reading {
    pub value: f64,
    /// The 95% confidence interval. A count has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
}

impl Run {
    pub fn open(path: &Path) -> Result<Run> {
        let read = || Run::parse(&fs::read_to_string(path)?);
        read().with_context(|| format!("cannot read the results in {}", path.display()))
    }

    pub fn parse(json: &str) -> Result<Run> {
        // The version is read alone first: another format may differ in every other field.
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let Header { format } = serde_json::from_str(json)?;
        ensure!(
            format == FORMAT,
            "they are in format {format}, and this version reads format {FORMAT}"
        );
        Ok(serde_json::from_str(json)?)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self)? + "\n";
        replace(folder, &format!("{}.json", self.name()), &json)
    }

    /// Such as `lookup-counts`.
    pub fn name(&self) -> String {
        let instrument = match self.instrument {
            Instrument::Counts => "counts",
            Instrument::Times => "times",
        };
        format!("{}-{instrument}", self.experiment)
    }

    /// The cases, in the order in which they were measured.
    pub fn cases(&self) -> Vec<&str> {
        let mut cases = Vec::from_iter(self.points.iter().map(|point| point.case.as_str()));
        cases.dedup();
        cases
    }

    /// The readings of one case, by size.
    pub fn series(&self, case: &str, metric: Metric) -> Result<BTreeMap<usize, Reading>> {
        let points = self.points.iter().filter(|point| point.case == case);
        let series = BTreeMap::from_iter(
            points.filter_map(|point| Some((point.size, *point.readings.get(&metric)?))),
        );
        let (name, unit) = (self.name(), metric.name());
        ensure!(!series.is_empty(), "{name} has no {unit} for `{case}`");
        Ok(series)
    }
}

impl Point {
    pub fn value(&self, metric: Metric) -> Result<f64> {
        let reading = self.readings.get(&metric);
        let missing = || format!("{}/{} has no {}", self.case, self.size, metric.name());
        Ok(reading.with_context(missing)?.value)
    }
}

impl Metric {
    pub fn name(self) -> &'static str {
        match self {
            Metric::Instructions => "instructions",
            Metric::Nanoseconds => "nanoseconds",
            Metric::Allocations => "allocations",
            Metric::Bytes => "bytes",
        }
    }

    pub fn instrument(self) -> Instrument {
        match self {
            Metric::Nanoseconds => Instrument::Times,
            Metric::Instructions | Metric::Allocations | Metric::Bytes => Instrument::Counts,
        }
    }
}

impl Reading {
    pub fn exact(value: f64) -> Reading {
        Reading {
            value,
            interval: None,
        }
    }

    /// A value with an error bar from `low` to `high`.
    pub fn within(value: f64, [low, high]: [f64; 2]) -> Reading {
        let interval = Some([low, high]);
        Reading { value, interval }
    }

    /// The value and the ends of its interval.
    pub(crate) fn extent(self) -> [f64; 3] {
        let [low, high] = self.interval.unwrap_or([self.value; 2]);
        [low, self.value, high]
    }
}

impl From<f64> for Reading {
    fn from(value: f64) -> Reading {
        Reading::exact(value)
    }
}

/// Every run in `folder`, in the order of their names.
pub fn open_all(folder: &Path) -> Result<Vec<Run>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut runs = Vec::new();
    for entry in entries {
        let name = entry?.file_name().display().to_string();
        if name.ends_with(".json") && is_of_an_experiment(&name) {
            runs.push(Run::open(&folder.join(name))?);
        }
    }
    runs.sort_by_key(Run::name);
    Ok(runs)
}
