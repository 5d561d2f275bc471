//! What a lookup costs, by the benchmarks' instruction counts.

use anyhow::{Context, Result};
use serde::Serialize;

/// Gives a named number of the sheet `lookup-counts`.
pub struct Counts<'a>(pub &'a dyn Fn(&str) -> Result<String>);

#[derive(Serialize)]
pub struct Cost {
    pub instructions: u64,
    /// If not, the number is read from the line fitted through the case's counts.
    pub measured: bool,
    /// The benchmark's case: `oldest`, `newest` or `missing`.
    case: &'static str,
}

impl Counts<'_> {
    /// A cost counts as measured only if a benchmark had that value at that depth.
    pub fn cost(&self, depth: usize, found: Option<usize>, asked: usize) -> Result<Cost> {
        let (case, size) = match found {
            None => ("missing", depth),
            Some(link) if link == depth => ("newest", depth),
            // A walk that stops half-way is as long as one to the oldest of a shorter chain.
            Some(_) => ("oldest", asked),
        };
        let number = |basis: &str| self.0(&format!("{case}.instructions.{basis}-{size}"));
        let same = number("at").ok().filter(|_| size == depth);
        let measured = same.is_some();
        let text = same.map_or_else(|| number("fitted"), Ok)?;
        let instructions = text.replace(',', "").parse();
        Ok(Cost {
            instructions: instructions.with_context(|| format!("`{text}` is no count"))?,
            measured,
            case,
        })
    }
}
