//! The arguments of `cargo course`.

mod backup;
mod commands;
mod demo;
mod disk;
mod lock;
mod progress;
mod replace;
mod reset;
mod review;
mod stored;
mod submission;
mod targets;
mod trials;
mod update;
mod variants;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use grading::catalogue::Course;
use grading::report::{exit_code, print};

/// The workbook. Without a command, it serves the book and grades each answer as you save it.
#[derive(Parser)]
#[command(bin_name = "cargo course", args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(flatten)]
    options: watch::Options,
    #[command(flatten)]
    scope: Scope,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Args)]
struct Scope {
    /// Keep to the exercises of one path, which the page "Choose a path" describes
    #[arg(long, value_name = "NAME")]
    path: Option<String>,
}

impl Scope {
    fn open(&self) -> Result<Course> {
        match &self.path {
            Some(name) => open()?.on_path(name),
            None => open(),
        }
    }
}

#[derive(Subcommand)]
enum Command {
    /// Show every exercise and its state
    List {
        /// Print an array of {id, chapter, file, solution, status}
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Grade once. Exits 0 if all pass, 1 if some fail, 2 if it could not grade
    Check {
        /// Exercises or chapters, or parts of their names [default: all]
        ids: Vec<String>,
        /// Grade the answers in this clone or exercises folder instead. This runs their code
        #[arg(long, value_name = "DIR")]
        answers: Option<PathBuf>,
        /// Print an array of {id, chapter, file, status, untouched, checks, failure}
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Run the `#[test]` functions that you have written in an answer
    Test {
        /// The exercise [default: the first unsolved one]
        id: Option<String>,
        #[command(flatten)]
        scope: Scope,
        /// For the test harness, as with `cargo test`
        #[arg(last = true)]
        arguments: Vec<String>,
    },
    /// Show the next hint
    Hint {
        /// The exercise [default: the first unsolved one]
        id: Option<String>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Back up your answer, and put the starter in its place
    Reset {
        /// The exercise [default: the first unsolved one]
        id: Option<String>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Show how the reference solution differs from your answer
    Solution {
        /// The exercise [default: the first unsolved one]
        id: Option<String>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Pull a newer course. Your answers are backed up, and stay in place
    Update,
    /// Run one of the book's programs, which you may edit first
    Demo {
        /// The name that its page gives [default: list the names]
        name: Option<String>,
    },
    /// For authors: prove that starters fail, solutions pass and wrong answers are rejected
    Verify {
        /// Exercises or chapters [default: all]
        ids: Vec<String>,
        #[command(flatten)]
        runs: commands::Runs,
    },
    /// For authors: record the starters, cargo's targets and the output of the book's programs
    Refresh {
        /// Run only the programs of these chapters, or with these names [default: all]
        names: Vec<String>,
        /// Change nothing, and fail if something is stale
        #[arg(long)]
        check: bool,
    },
    /// The preprocessor, for the loop's mdBook: this program is built already
    #[command(hide = true)]
    Preprocess { question: Vec<String> },
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}

fn run(arguments: Arguments) -> Result<bool> {
    let Some(command) = arguments.command else {
        return watch::run(&arguments.scope.open()?, &arguments.options);
    };
    match command {
        Command::List { json, scope } => commands::list(&scope.open()?, json),
        Command::Check {
            ids,
            answers,
            json,
            scope,
        } => commands::check(&scope.open()?, &ids, answers.as_deref(), json),
        Command::Test {
            id,
            scope,
            arguments,
        } => commands::test(&scope.open()?, id.as_deref(), &arguments),
        Command::Hint { id, scope } => commands::hint(&scope.open()?, id.as_deref()),
        Command::Reset { id, scope } => commands::reset(&scope.open()?, id.as_deref()),
        Command::Solution { id, scope } => commands::solution(&scope.open()?, id.as_deref()),
        // It needs no catalogue, so it also works where the book is half updated.
        Command::Update => print(update::pull(&Course::root_here()?)?).map(|()| true),
        Command::Demo { name } => commands::demo(&open()?, name.as_deref()),
        Command::Verify { ids, runs } => commands::verify(&open()?, &ids, runs),
        Command::Refresh { names, check } => commands::refresh(&open()?, &names, check),
        Command::Preprocess { question } => preprocessor::run(&question).map(|()| true),
    }
}

/// The course in the current folder, after any interrupted update has been completed.
fn open() -> Result<Course> {
    let root = Course::root_here()?;
    // Not on standard output, which may be JSON.
    match update::complete_interrupted(&root) {
        Ok(report) => eprint!("{}", report.unwrap_or_default()),
        Err(error) => eprintln!("warning: {error:#}"),
    }
    Course::open(&root)
}
