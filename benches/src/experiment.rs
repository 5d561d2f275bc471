//! One operation, measured for each case at each size, by both instruments.

use std::env;
use std::process::{Command, ExitCode};

use anyhow::Result;
use figures::{FORMAT, Instrument, Machine, Point, Run};

use crate::{Session, counts, times};

/// Writes the `main` of an experiment's bench target.
///
/// Each case is a `fn(size: usize) -> Input`: the set-up, which is not measured.
/// The operation is a `fn(&Input) -> T`, which is, along with dropping the `T`.
#[macro_export]
macro_rules! experiment {
    (
        name: $name:literal,
        operation: $operation:ident(&$input:ty),
        cases: [$($case:ident),+],
        sizes: $sizes:tt,
    ) => {
        // A module, because `iai_callgrind::main!` writes a `main` of its own.
        mod iai {
            use super::*;

            #[iai_callgrind::library_benchmark]
            $(#[benches::$case(args = $sizes, setup = $case)])+
            fn count(input: $input) {
                $crate::counts::warm_up_and_count(&input, $operation);
            }

            iai_callgrind::library_benchmark_group!(name = cases; benchmarks = count);
            iai_callgrind::main!(
                config = $crate::counts::config();
                library_benchmark_groups = cases
            );

            pub fn start() {
                main();
            }
        }

        fn main() -> std::process::ExitCode {
            let experiment = $crate::Experiment {
                name: $name,
                cases: &[$($crate::Case { name: stringify!($case), set_up: $case }),+],
                sizes: &$sizes,
            };
            experiment.main(env!("CARGO_TARGET_TMPDIR"), $operation, iai::start)
        }
    };
}

pub struct Experiment<'a, Input> {
    pub name: &'a str,
    pub cases: &'a [Case<Input>],
    pub sizes: &'a [usize],
}

pub struct Case<Input> {
    pub name: &'static str,
    pub set_up: fn(usize) -> Input,
}

/// Criterion and iai-callgrind each want the command line to themselves. So a bench target starts
/// itself again for each, and this variable tells the copy which one it is.
const HARNESS: &str = "BENCHES_HARNESS";

pub(crate) fn this_program_as(harness: &str) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.env(HARNESS, harness);
    Ok(command)
}

impl<Input> Experiment<'_, Input> {
    pub fn main<T>(
        &self,
        target_tmp: &str,
        operation: impl Fn(&Input) -> T,
        iai_main: fn(),
    ) -> ExitCode {
        // The runner clears the environment when it starts this program under valgrind.
        let under_valgrind = env::args_os().nth(1).is_some_and(|arg| arg == "--iai-run");
        match env::var(HARNESS).as_deref() {
            _ if under_valgrind => iai_main(),
            Ok(counts::HARNESS) => iai_main(),
            Ok(times::HARNESS) => times::criterion_main(self, operation),
            _ => return Session::run(target_tmp, |session| self.measure(session)),
        }
        ExitCode::SUCCESS
    }

    /// Every case at every size.
    pub(crate) fn points(&self) -> impl Iterator<Item = (&Case<Input>, usize)> {
        (self.cases.iter()).flat_map(|case| self.sizes.iter().map(move |&size| (case, size)))
    }

    pub(crate) fn show_progress(&self, done: usize, point: &Point, result: &str) {
        let total = self.points().count();
        let id = format!("{}/{}/{}", self.name, point.case, point.size);
        println!("[{done:2}/{total}] {id:20} {result}");
    }

    fn measure(&self, session: &Session) -> Result<()> {
        if !session.options.selects(self.name) {
            return Ok(());
        }
        if session.why_counts_are_skipped().is_none() {
            match counts::measure(self, session) {
                Ok(points) => self.save(session, Instrument::Counts, counts::tools()?, points)?,
                Err(reason) => session.skip_counts(reason)?,
            }
        }
        let points = times::measure(self, session)?;
        self.save(session, Instrument::Times, times::tools()?, points)
    }

    fn save(
        &self,
        session: &Session,
        instrument: Instrument,
        tools: Vec<String>,
        points: Vec<Point>,
    ) -> Result<()> {
        let run = Run {
            format: FORMAT,
            experiment: self.name.to_owned(),
            instrument,
            date: figures::today(),
            machine: Machine::this_one()?,
            tools,
            points,
        };
        run.save(&session.pending())
    }
}
