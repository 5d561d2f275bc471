//! `cargo ctxvet`: finds the usual mistakes with contexts and cancellation tokens.

mod allow;
mod check;
mod files;
mod finding;
mod macros;
mod names;
mod nesting;
mod package;
mod problem;
mod report;
mod rule;
mod source;
mod vet;

use std::env;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

const FINDINGS: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Finds the usual mistakes with ctxtree's contexts and tokio-util's CancellationToken
#[derive(Parser)]
#[command(name = "ctxvet", bin_name = "cargo ctxvet", version, after_help = report::rules_help())]
struct Options {
    /// Files and folders to check. In a folder, what .gitignore names is skipped
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Also skip what matches this pattern, written as in a .gitignore in the current folder
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

fn main() -> ExitCode {
    let mut arguments: Vec<_> = env::args_os().collect();
    // Cargo repeats the subcommand's name.
    if arguments.get(1).is_some_and(|first| first == "ctxvet") {
        arguments.remove(1);
    }
    let options = Options::parse_from(arguments);
    let outcome = vet::run(&options.paths, &options.exclude);

    match print(&outcome, options.format) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            anstream::eprintln!("error: cannot write the report: {error}");
            ExitCode::from(COULD_NOT_RUN)
        }
        _ if !outcome.problems.is_empty() => ExitCode::from(COULD_NOT_RUN),
        _ if !outcome.findings.is_empty() => ExitCode::from(FINDINGS),
        _ => ExitCode::SUCCESS,
    }
}

fn print(outcome: &vet::Outcome, format: Format) -> io::Result<()> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    match format {
        Format::Human => report::human(&outcome.findings, &mut out)?,
        Format::Json => report::json(&outcome.findings, &mut out)?,
    }
    out.flush()?;
    let mut errors = anstream::stderr().lock();
    report::problems(&outcome.problems, &mut errors)?;
    match format {
        Format::Human => report::summary(outcome, &mut errors),
        Format::Json => Ok(()),
    }
}
