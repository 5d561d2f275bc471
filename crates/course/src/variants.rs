//! Known-wrong and different right answers: small named edits to a solution.

use anyhow::{Result, ensure};
use grading::catalogue::System;
use serde::Deserialize;

/// The `.toml` file beside a solution.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variants {
    #[serde(default)]
    pub wrong: Vec<Wrong>,
    #[serde(default)]
    pub right: Vec<Right>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wrong {
    pub name: String,
    /// The check that must be the first to fail, since that is the lesson the learner gets.
    pub caught_by: String,
    /// The only system on which that check is sure to catch it.
    pub needs: Option<System>,
    pub edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Right {
    pub name: String,
    pub edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// Text that occurs exactly once.
    from: String,
    /// Extends the replaced text to the end of the next occurrence of this.
    through: Option<String>,
    to: String,
}

pub fn apply(solution: &str, edits: &[Edit]) -> Result<String> {
    let mut answer = solution.to_owned();
    for Edit { from, through, to } in edits {
        let places: Vec<_> = answer.match_indices(from).map(|(at, _)| at).collect();
        let count = places.len();
        ensure!(count == 1, "{from:?} occurs {count} times, not once");
        let mut end = places[0] + from.len();
        if let Some(through) = through {
            let Some(distance) = answer[end..].find(through) else {
                anyhow::bail!("{through:?} does not occur after {from:?}");
            };
            end += distance + through.len();
        }
        answer.replace_range(places[0]..end, to);
    }
    Ok(answer)
}
