//! A learner's answers, as subjects. Their files are only read.

use std::io::{Read, Seek};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use wait_timeout::ChildExt;

use crate::case::Probe;
use crate::program::cargo;
use crate::subject::{Subject, TRY};

/// The exercises that have a cost to plot, and the experiments that plot it.
pub const EXERCISES: [(&str, &[&str]); 5] = [
    ("values/chain", &["lookup", "build"]),
    ("performance/one_allocation", &["build"]),
    ("performance/hot_lookup", &["lookup"]),
    ("performance/unlocked_check", &["checking"]),
    ("performance/flat_lookup", &["designs"]),
];

/// For two runs of an operation that should take microseconds.
const PATIENCE: Duration = Duration::from_secs(10);

/// Builds the answer and tries each of its operations. An error says why it cannot be measured.
pub fn subject(exercise: &str) -> Result<Subject> {
    let (_, name) = exercise.split_once('/').expect("an id has a chapter");
    let built = cargo()
        .args(["bench", "--no-run", "--message-format=json"])
        .args(["--bench", &format!("answer_{name}")])
        .output()?;
    let messages = String::from_utf8_lossy(&built.stdout);
    let messages = messages.lines().map(serde_json::from_str::<Value>);
    let mut program = None;
    for message in messages.flatten() {
        if message["message"]["level"] == "error" {
            let complaint = message["message"]["message"].as_str();
            bail!("it does not compile: {}", complaint.unwrap_or_default());
        }
        if message["target"]["kind"][0] == "bench" {
            program = message["executable"].as_str().map(Into::into);
        }
    }
    let complaint = || format!("cargo: {}", String::from_utf8_lossy(&built.stderr).trim());
    let subject = Subject(program.with_context(complaint)?);
    for probe in subject.probes()? {
        attempt(&subject, &probe)?;
    }
    Ok(subject)
}

fn attempt(subject: &Subject, probe: &Probe) -> Result<()> {
    let mut log = tempfile::tempfile()?;
    let mut command = subject.command(TRY, probe);
    command.stdout(Stdio::null()).stderr(log.try_clone()?);
    let mut child = command.spawn()?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill().and_then(|()| child.wait())?;
        bail!("it was still running after {PATIENCE:?}");
    };
    let mut printed = Vec::new();
    log.rewind().and_then(|()| log.read_to_end(&mut printed))?;
    let printed = String::from_utf8_lossy(&printed);
    let mut from_panic = (printed.lines()).skip_while(|line| !line.contains("panicked at"));
    if let Some(message) = from_panic.nth(1) {
        bail!("it panicked: {message}");
    }
    ensure!(status.success(), "it stopped with {status}");
    Ok(())
}
