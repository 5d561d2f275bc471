//! `ctxtree` against its peers. A case is `WORKLOAD.PEER`.

use anyhow::{Context, Result};

use crate::Metric::{self, Bytes, Nanoseconds};
use crate::{Bars, Reading, Run, Sheet, Table, rounded, with_error};

/// Each with its heading. `nothing` is the same code with no means of cancelling, and is no rival.
const PEERS: [(&str, &str); 3] = [
    ("tokio-util", "tokio-util"),
    ("go", "Go"),
    ("nothing", "nothing"),
];
/// For the geometric mean of the reference workloads.
const GOAL: f64 = 2.0;
/// "No slower" allows this many times the peer's cost, for noise.
const NOISE: f64 = 1.1;

/// A ratio is vague if one end of its interval is more than this many times the other.
const VAGUE: f64 = 1.5;

/// The least ratio that `ctxtree` has to reach.
fn floor(workload: &str) -> f64 {
    match workload {
        "lookup_oldest_50" | "lookup_missing_50" => 10.0,
        "derive_cancel" | "request_cycle" | "cancel_fanout_10k" => 2.0,
        _ => 1.0,
    }
}

struct Row<'a> {
    workload: &'a str,
    ctxtree: Reading,
    /// In the order of [`PEERS`].
    peers: [Option<Reading>; 3],
}

impl Row<'_> {
    /// The cheaper rival's heading and its cost over `ctxtree`'s.
    fn against_best(&self) -> Option<(&'static str, Reading)> {
        let rivals = PEERS.iter().zip(self.peers).take(2);
        let measured = rivals.filter_map(|((_, heading), cost)| Some((*heading, cost?)));
        let (heading, cost) = measured.min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        Some((heading, cost.over(self.ctxtree)))
    }

    fn ratio(&self) -> Option<Reading> {
        Some(self.against_best()?.1)
    }

    fn meets_its_floor(&self) -> bool {
        let floor = floor(self.workload);
        let least = if floor == 1.0 { 1.0 / NOISE } else { floor };
        self.ratio().is_some_and(|ratio| ratio.value >= least)
    }

    fn verdict(&self) -> &'static str {
        if self.meets_its_floor() {
            "met"
        } else {
            "missed"
        }
    }
}

struct Comparison<'a> {
    times: Vec<Row<'a>>,
    bytes: Vec<Row<'a>>,
    /// Only the reference workloads have floors, and only against both peers.
    judged: bool,
}

impl<'a> Comparison<'a> {
    fn new(run: &'a Run, with_go: bool) -> Result<Self> {
        let rows = |metric: Metric| {
            let cost = |workload: &str, peer: &str| {
                let series = run.series(&format!("{workload}.{peer}"), metric).ok()?;
                series.into_values().find(|_| with_go || peer != "go")
            };
            let cases = run.cases().into_iter();
            let workloads = cases.filter_map(|case| case.strip_suffix(".ctxtree"));
            Vec::from_iter(workloads.filter_map(|workload| {
                Some(Row {
                    workload,
                    ctxtree: cost(workload, "ctxtree")?,
                    peers: PEERS.map(|(peer, _)| cost(workload, peer)),
                })
            }))
        };
        let comparison = Comparison {
            times: rows(Nanoseconds),
            bytes: rows(Bytes),
            judged: with_go && run.experiment == "peers",
        };
        let empty = || format!("{} has no times for ctxtree", run.name());
        comparison.times.first().with_context(empty)?;
        Ok(comparison)
    }

    fn geometric_mean(&self) -> f64 {
        let ratios = Vec::from_iter(self.times.iter().filter_map(Row::ratio));
        let logarithms = ratios.iter().map(|ratio| ratio.value.ln());
        (logarithms.sum::<f64>() / ratios.len() as f64).exp()
    }

    fn missed(&self) -> Vec<&str> {
        let missed = self.times.iter().filter(|row| !row.meets_its_floor());
        missed.map(|row| row.workload).collect()
    }

    /// A busy machine slows Go the most, since its collector needs every thread to take part.
    fn warning(&self) -> &'static str {
        let ratios = Vec::from_iter(self.times.iter().filter_map(Row::ratio));
        let vague =
            |ratio: &&Reading| matches!(ratio.extent(), [low, _, high] if high > VAGUE * low);
        if ratios.iter().filter(vague).count() * 4 > ratios.len() {
            "The rounds disagreed too much for these ratios to be trusted: measure again on an idle machine. "
        } else {
            ""
        }
    }

    fn conclusion(&self) -> String {
        let (mean, missed, floors) = (self.geometric_mean(), self.missed(), self.times.len());
        let goal = if mean >= GOAL { "meets" } else { "misses" };
        let shortfall = match missed.len() {
            0 => format!("All {floors} floors are met."),
            some => format!(
                "Of {floors} floors, {} are met; not {}.",
                floors - some,
                missed.join(", ")
            ),
        };
        let mean = rounded(mean);
        let warning = self.warning();
        format!(
            "{warning}The geometric mean is {mean}×, which {goal} the goal of {GOAL}×. {shortfall}"
        )
    }

    fn time_table(&self) -> Table {
        let title = format!("{}Nanoseconds for one operation", self.warning());
        table(&self.times, self.judged).titled(&title)
    }

    fn byte_table(&self) -> Table {
        table(&self.bytes, false).titled("Bytes for each timeout")
    }

    fn sheet(&self, mut sheet: Sheet) -> Result<Sheet> {
        let mut bars = Bars::new("the faster peer's time ÷ ctxtree's");
        for row in &self.times {
            if let Some(ratio) = row.ratio() {
                bars = bars.bar(
                    row.workload,
                    ratio,
                    self.judged.then(|| floor(row.workload)),
                );
            }
        }
        sheet.figure("ratios", &bars)?;
        sheet.figure("times", &self.time_table())?;
        if !self.bytes.is_empty() {
            sheet.figure("bytes", &self.byte_table())?;
        }
        for row in self.times.iter().chain(&self.bytes) {
            numbers(row, &mut sheet);
        }
        if self.judged {
            for row in &self.times {
                sheet.number(&format!("{}.floor", row.workload), floor(row.workload));
                sheet.text(&format!("{}.verdict", row.workload), row.verdict());
            }
            sheet.number("geometric-mean", self.geometric_mean());
            sheet.number(
                "floors-met",
                (self.times.len() - self.missed().len()) as f64,
            );
            sheet.text("conclusion", &self.conclusion());
        }
        let behind = |row: &&Row| row.ratio().is_some_and(|ratio| ratio.value < 1.0 / NOISE);
        let behind = Vec::from_iter(self.times.iter().filter(behind).map(|row| row.workload));
        let behind = behind.join(", ");
        sheet.text("slower", if behind.is_empty() { "none" } else { &behind });
        Ok(sheet)
    }
}

fn numbers(row: &Row, sheet: &mut Sheet) {
    let name = |what: &str| format!("{}.{what}", row.workload);
    sheet.number(&name("ctxtree"), row.ctxtree.value);
    for ((peer, _), cost) in PEERS.iter().zip(row.peers) {
        if let Some(Reading { value, .. }) = cost {
            sheet.number(&name(peer), value);
            sheet.number(&name(&format!("ratio-{peer}")), value / row.ctxtree.value);
        }
    }
    if let [.., Some(nothing)] = row.peers {
        sheet.number(&name("added"), row.ctxtree.value - nothing.value);
    }
    if let Some((peer, ratio)) = row.against_best() {
        sheet.text(&name("peer"), peer);
        sheet.number(&name("ratio"), ratio.value);
    }
}

fn table(rows: &[Row], judged: bool) -> Table {
    let mut columns = Vec::from_iter(0..PEERS.len());
    columns.retain(|&peer| rows.iter().any(|row| row.peers[peer].is_some()));
    let mut headings = vec!["workload", "ctxtree"];
    headings.extend(columns.iter().map(|&peer| PEERS[peer].1));
    headings.push("ratio");
    headings.extend(judged.then_some("floor"));
    let mut table = Table::new(headings);
    for row in rows {
        let mut cells = vec![row.workload.to_owned(), with_error(row.ctxtree)];
        cells.extend(
            (columns.iter()).map(|&peer| row.peers[peer].map(with_error).unwrap_or_default()),
        );
        cells.push((row.ratio().map(|ratio| rounded(ratio.value) + "×")).unwrap_or_default());
        cells.extend(judged.then(|| format!("{}× {}", floor(row.workload), row.verdict())));
        table.row(cells);
    }
    table
}

fn has_go(run: &Run) -> bool {
    run.cases().iter().any(|case| case.ends_with(".go"))
}

/// `NAME-rust` leaves Go out. `NAME` has every peer, so without Go the book shows the recorded one.
pub fn sheets(run: &Run) -> Result<Vec<Sheet>> {
    let name = &run.experiment;
    let mut sheets = vec![Comparison::new(run, false)?.sheet(run.sheet(&format!("{name}-rust")))?];
    if has_go(run) {
        sheets.push(Comparison::new(run, true)?.sheet(run.sheet(name))?);
    }
    Ok(sheets)
}

/// The tables of a run of `peers` or `shapes`, for the terminal.
pub fn comparison(run: &Run) -> Result<String> {
    let comparison = Comparison::new(run, has_go(run))?;
    let bytes = (!comparison.bytes.is_empty()).then(|| format!("\n{}", comparison.byte_table()));
    Ok(format!(
        "{}{}",
        comparison.time_table(),
        bytes.unwrap_or_default()
    ))
}

/// Whether the goal and the floors are met, if this is a run of `peers` with Go.
pub fn conclusion(run: &Run) -> Result<Option<String>> {
    let judged = run.experiment == "peers" && has_go(run);
    (judged.then(|| Ok(Comparison::new(run, true)?.conclusion()))).transpose()
}
