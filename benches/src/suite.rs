//! `cargo bench`: measures what was asked for, and hands the results to the book at the very end.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, thread};

use anyhow::{Context, Error, Result, bail, ensure};
use clap::Parser;
use figures::Metric::Nanoseconds;
use figures::{FORMAT, Instrument, Machine, Point, Run, rounded};

use crate::case::Probe;
use crate::counts::{self, Counter};
use crate::options::{Only, Options};
use crate::progress::Progress;
use crate::rounds::{self, Rounds};
use crate::subject::Subject;
use crate::workers::Workers;
use crate::{answers, times};

/// `workers` is the folder in which cargo put the package's programs.
pub fn main(workers: &Path, scratch: &Path) -> ExitCode {
    // `cargo test --all-targets` starts bench targets too, but without `--bench`.
    if !env::args_os().any(|arg| arg == "--bench") {
        return ExitCode::SUCCESS;
    }
    let suite = Suite {
        options: Options::parse(),
        runs: Vec::new(),
        skipped: Vec::new(),
    };
    if let Err(error) = suite.run(workers, scratch) {
        eprintln!("\nerror: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

struct Suite {
    options: Options,
    runs: Vec<Run>,
    skipped: Vec<String>,
}

type Job<'a> = (&'a Subject, &'a Probe);

const COUNTS: &str = "Instructions and allocations were not measured";

impl Suite {
    fn run(mut self, workers: &Path, scratch: &Path) -> Result<()> {
        self.options.folder().prepare()?;
        fs::create_dir_all(scratch)?;
        let subjects = self.subjects()?;
        let mut probes = Vec::new();
        for subject in &subjects {
            let listed = subject.probes()?.into_iter();
            let selected = listed.filter(|probe| self.options.selects(&probe.experiment));
            probes.extend(selected.map(|probe| (subject, probe)));
        }
        let jobs = || probes.iter().map(|(subject, probe)| (*subject, probe));
        let [counting, timing] =
            [Only::Times, Only::Counts].map(|other| self.options.only != Some(other));
        let mut counted =
            Vec::from_iter(jobs().filter(|job| counting && counts::are_wanted(job.1)));
        let timed = Vec::from_iter(jobs().filter(|job| timing && job.1.wants(Nanoseconds)));
        let mut compared = vec!["peers", "shapes"];
        compared.retain(|name| timing && self.options.selects(name));

        // Everything is set up first, so that what is missing is known before the wait.
        let mut counter = None;
        if !counted.is_empty() {
            counter = self.unless_skipped(COUNTS, Counter::set_up(scratch))?;
            counted.retain(|_| counter.is_some());
        }
        let mut workers = Workers::in_workspace(workers)?;
        if !compared.is_empty() {
            if self.options.outside {
                workers.rebuild_outside(scratch)?;
            }
            self.unless_skipped("Go was not measured", workers.add_go(scratch))?;
        }

        let rounds = Rounds::new(self.options.quick);
        let progress = Progress::new(counted.len() + timed.len() + compared.len() * rounds.count);
        if let Some(counter) = counter
            && let Some(points) =
                self.unless_skipped(COUNTS, count(&counter, &counted, &progress))?
        {
            self.keep(Instrument::Counts, &counter.tools, points)?;
        }
        let points = time(&timed, self.options.quick, &progress)?;
        self.keep(Instrument::Times, &times::tools()?, points)?;
        for name in compared {
            let entries = workers.entries(&format!("time-{name}"))?;
            let mut points = rounds.time(name, &entries, &progress)?;
            if name == "peers" {
                for entry in workers.entries("weigh-peers")? {
                    points.push(rounds::weigh(&entry)?);
                }
            }
            let named = points.into_iter().map(|point| (name, point));
            self.keep(Instrument::Times, &workers.tools, named.collect())?;
            let run = self.runs.last().expect("it was just kept");
            println!("{}\n{}", Progress::eraser(), figures::comparison(run)?);
        }
        self.publish(&progress)
    }

    /// This program, and those of the learner's answers that work.
    fn subjects(&mut self) -> Result<Vec<Subject>> {
        let mut subjects = vec![Subject(env::current_exe()?)];
        for (exercise, experiments) in answers::EXERCISES {
            if self.options.answers && experiments.iter().any(|name| self.options.selects(name)) {
                println!("Building your answer to {exercise}");
                let what = format!("Your answer to {exercise} was not measured");
                subjects.extend(self.unless_skipped(&what, answers::subject(exercise))?);
            }
        }
        Ok(subjects)
    }

    /// Goes on without something that failed, unless this run is the one to commit.
    fn unless_skipped<T>(&mut self, what: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(why) if self.options.record => {
                bail!(why.context("a recorded run needs everything"))
            }
            Err(why) => self.skipped.push(format!("{what}: {why:#}")),
        }
        println!("{}{what}; the reason is at the end.", Progress::eraser());
        Ok(None)
    }

    /// Sorts `points` into a run for each experiment.
    fn keep(&mut self, instrument: Instrument, tools: &[String], points: Named) -> Result<()> {
        let machine = Machine::this_one()?;
        let quick = self.options.quick && instrument == Instrument::Times;
        let warning = quick.then(|| "timed too briefly to trust".to_owned());
        for experiment in figures::EXPERIMENTS {
            let own = points.iter().filter(|(name, _)| *name == experiment.name);
            let points = Vec::from_iter(own.map(|(_, point)| point.clone()));
            if !points.is_empty() {
                self.runs.push(Run {
                    format: FORMAT,
                    experiment: experiment.name.to_owned(),
                    instrument,
                    date: figures::today(),
                    machine: machine.clone(),
                    tools: tools.iter().cloned().chain(warning.clone()).collect(),
                    points,
                });
            }
        }
        Ok(())
    }

    fn publish(self, progress: &Progress) -> Result<()> {
        let skipped = String::from_iter(self.skipped.iter().map(|line| format!("{line}\n")));
        ensure!(!self.runs.is_empty(), "nothing was measured\n{skipped}");
        let folder = self.options.folder();
        folder.publish(&self.runs)?;

        let seconds = progress.start.elapsed().as_secs();
        println!("{}Measured in {seconds} s.\n", Progress::eraser());
        print!("{}\n{skipped}", figures::summary(&self.runs)?);
        println!("Plots, tables and JSON: {}", folder.path().display());
        if self.options.out.is_none() {
            let first = figures::experiment(&self.runs[0].experiment)?.page;
            println!("See them in the book, from performance/{first}.html.");
            println!("Start `cargo course` again to have it rebuilt, or run `mdbook serve`.");
        }
        Ok(())
    }
}

/// Points, each with its experiment.
type Named<'a> = Vec<(&'a str, Point)>;

/// On every core, since a count does not depend on what else is running.
fn count<'a>(counter: &Counter, jobs: &[Job<'a>], progress: &Progress) -> Result<Named<'a>> {
    let mut points = vec![None; jobs.len()];
    let queue = Mutex::new(jobs.iter().zip(&mut points));
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some((&(subject, probe), slot)) = next() {
            let point = counter
                .measure(subject, probe)
                .with_context(|| probe.id())?;
            *slot = Some(announced(probe, point, progress));
        }
        Ok::<_, Error>(())
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        (threads.into_iter()).try_for_each(|thread| thread.join().unwrap())
    })?;
    Ok(points.into_iter().flatten().collect())
}

fn time<'a>(jobs: &[Job<'a>], quick: bool, progress: &Progress) -> Result<Named<'a>> {
    // The series of a plot are timed side by side at each size, so that drift does not part them.
    let group = |probe: &Probe| {
        probe
            .case
            .split_once('.')
            .map(|(group, _)| group.to_owned())
    };
    let mut order = Vec::from_iter(jobs.iter().enumerate());
    order.sort_by_key(|(_, (_, probe))| (&probe.experiment, group(probe), probe.size));
    let mut points = vec![None; jobs.len()];
    for (index, &(subject, probe)) in order {
        let point = times::measure(subject, probe, quick).with_context(|| probe.id())?;
        points[index] = Some(announced(probe, point, progress));
    }
    Ok(points.into_iter().flatten().collect())
}

fn announced<'a>(probe: &'a Probe, point: Point, progress: &Progress) -> (&'a str, Point) {
    if let Some((metric, reading)) = point.readings.first_key_value() {
        let (id, value) = (probe.id(), rounded(reading.value));
        progress.step(&format!("{id}: {value} {}", metric.name()));
    }
    (&probe.experiment, point)
}
