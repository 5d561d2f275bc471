//! Builds the gateway aloud, and starts it quietly.
//!
//! `cargo run` prints its arguments, which may hold a password, and `cargo run --quiet` would say
//! nothing for the minutes of a first build.

use std::env::args_os;
use std::io;
use std::process::{Command, ExitCode};

fn cargo(action: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([action, "--profile", "gateway", "--package", "gateway"]);
    cargo
}

fn main() -> io::Result<ExitCode> {
    if !cargo("build").status()?.success() {
        return Ok(ExitCode::FAILURE);
    }
    let mut run = cargo("run");
    run.args(["--quiet", "--"]).args(args_os().skip(1));
    hand_over(run)
}

/// Replaces this process, so that the shell waits for the gateway's own clean-up after Ctrl-C.
#[cfg(unix)]
fn hand_over(mut run: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut run))
}

#[cfg(not(unix))]
fn hand_over(mut run: Command) -> io::Result<ExitCode> {
    Ok(ExitCode::from(run.status()?.code().unwrap_or(1) as u8))
}
