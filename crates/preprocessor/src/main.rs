//! What book.toml has mdBook run.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let question = Vec::from_iter(env::args().skip(1));
    grading::report::exit_code(preprocessor::run(&question).map(|()| true))
}
