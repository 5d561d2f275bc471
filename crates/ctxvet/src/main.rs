//! `cargo ctxvet`: finds cancellation bugs in async Rust.

mod allow;
mod check;
mod files;
mod finding;
mod flow;
mod macros;
mod names;
mod nesting;
mod package;
mod problem;
mod program;
mod report;
mod rule;
mod rules;
mod settings;
mod source;
mod vet;

use std::env;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};

use rule::Rule;

const FINDINGS: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Finds cancellation bugs in code that uses tokio, its CancellationToken or ctxtree
#[derive(Parser)]
#[command(name = "ctxvet", bin_name = "cargo ctxvet", version, after_help = report::rules_help())]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// Files and folders to check. In a folder, what .gitignore names is skipped, unless it is a declared module
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Also skip what matches this pattern, written as in a .gitignore in the current folder
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Also report what rests on an assumption. That finds more bugs, and gives more false alarms
    #[arg(long)]
    audit: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Subcommand)]
enum Command {
    /// Shows the bug that a rule finds, and its repair
    Explain {
        #[arg(value_parser = rule_named)]
        rule: &'static Rule,
    },
}

fn rule_named(name: &str) -> Result<&'static Rule, String> {
    Rule::named(name).ok_or_else(|| format!("name one of: {}", Rule::optional_names()))
}

fn main() -> ExitCode {
    let mut arguments: Vec<_> = env::args_os().collect();
    // Cargo repeats the subcommand's name.
    if arguments.get(1).is_some_and(|first| first == "ctxvet") {
        arguments.remove(1);
    }
    let options = Options::parse_from(arguments);
    let mut outcome = vet::Outcome::default();
    let printed = match options.command {
        Some(Command::Explain { rule }) => report::explanation(rule, &mut io::stdout()),
        None => {
            outcome = vet::run(&options.paths, &options.exclude, options.audit);
            print(&outcome, options.format)
        }
    };
    match printed {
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
        Format::Github => report::github(outcome, &mut out)?,
    }
    out.flush()?;
    let mut errors = anstream::stderr().lock();
    report::problems(&outcome.problems, &mut errors)?;
    match format {
        Format::Human | Format::Github => report::summary(outcome, &mut errors),
        Format::Json => Ok(()),
    }
}
