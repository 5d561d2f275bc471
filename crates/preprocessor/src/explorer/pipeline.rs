//! Runs of a pipeline, each a list of steps that show all of its processes and pipes.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::{Trace, each_line};
use crate::figure::{checked, fields};
use crate::table;

#[derive(Serialize)]
pub struct Runs<'a>(Vec<Run<'a>>);

#[derive(Serialize)]
struct Run<'a> {
    name: &'a str,
    command: String,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    /// The label of the part whose turn it was.
    actor: &'a str,
    event: &'a str,
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
struct Part<'a> {
    process: bool,
    label: &'a str,
    note: &'a str,
    tone: &'a str,
}

impl<'a> Runs<'a> {
    pub fn parse(output: &'a str) -> Result<Self> {
        let mut runs: Vec<Run> = Vec::new();
        each_line(output, |tag, rest| {
            match tag {
                "run" => {
                    let [name, commands] = fields(rest)?;
                    runs.push(Run {
                        name,
                        command: commands.replace(" ; ", " | "),
                        steps: Vec::new(),
                    });
                }
                "step" => {
                    let [actor, event] = fields(rest)?;
                    let run = runs.last_mut().context("no run comes before it")?;
                    run.steps.push(Step {
                        actor,
                        event,
                        parts: Vec::new(),
                    });
                }
                "process" | "data" => {
                    let [label, note, tone] = fields(rest)?;
                    let step = runs.last_mut().and_then(|run| run.steps.last_mut());
                    step.context("no step comes before it")?.parts.push(Part {
                        process: tag == "process",
                        label,
                        note,
                        tone: checked(tone)?,
                    });
                }
                _ => bail!("a line is a run, a step, a process or data"),
            }
            Ok(())
        })?;
        let complete = !runs.is_empty() && runs.iter().all(|run| !run.steps.is_empty());
        ensure!(complete, "it needs a run, and a step in each run");
        Ok(Runs(runs))
    }
}

impl Trace for Runs<'_> {
    /// The runs side by side.
    fn still(&self) -> Result<String> {
        let Runs(runs) = self;
        let row = |first: &str, cell: &dyn Fn(&Run) -> String| {
            let cells = Vec::from_iter(runs.iter().map(cell));
            format!("{first} | {}\n", cells.join(" | "))
        };
        let mut rows = row("Step", &|run| run.name.to_owned());
        for at in 0..runs.iter().map(|run| run.steps.len()).max().unwrap_or(0) {
            rows += &row(&at.to_string(), &|run| {
                run.steps.get(at).map_or("", |step| step.event).to_owned()
            });
        }
        table::render(&rows)
    }
}
