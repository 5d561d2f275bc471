//! Where an answer was waiting when its check cancelled it, and what led up to that.
//!
//! The `grader` crate's `trace` module writes the records that this reads.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub place: Option<Place>,
    /// Empty if no time passed.
    pub moments: Vec<Moment>,
}

/// An await in the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    /// Counted in characters, from 1.
    pub column: usize,
    /// That line of the answer.
    pub code: String,
    /// Such as "cancelled while waiting here".
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub milliseconds: u64,
    /// `wait`, `cancel`, `deadline` or `finish`.
    pub kind: String,
    pub line: Option<usize>,
    pub text: String,
}

impl Trace {
    pub(crate) fn parse(at: Option<&str>, trace: Option<&str>, answer: &str) -> Trace {
        let rows = trace.unwrap_or_default().lines();
        Trace {
            place: at.and_then(|at| Place::parse(at, answer)),
            moments: rows.filter_map(Moment::parse).collect(),
        }
    }
}

impl Place {
    fn parse(record: &str, answer: &str) -> Option<Place> {
        let [file, line, column, label] = Vec::from_iter(record.splitn(4, ':')).try_into().ok()?;
        let line: usize = line.parse().ok()?;
        Some(Place {
            file: file.to_owned(),
            line,
            column: column.parse().ok()?,
            code: answer.lines().nth(line.checked_sub(1)?)?.to_owned(),
            label: label.to_owned(),
        })
    }
}

impl Moment {
    fn parse(row: &str) -> Option<Moment> {
        let [time, kind, line, text] = Vec::from_iter(row.splitn(4, '\t')).try_into().ok()?;
        Some(Moment {
            milliseconds: time.parse().ok()?,
            kind: kind.to_owned(),
            line: line.parse().ok(),
            text: text.to_owned(),
        })
    }

    pub fn time(&self) -> String {
        match self.milliseconds {
            0 => "0s".to_owned(),
            time => format!("{:?}", Duration::from_millis(time)),
        }
    }
}
