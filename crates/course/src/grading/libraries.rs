//! Has cargo build the libraries that exercises use, and say where they are.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;

use anyhow::{Result, ensure};
use process_group::Group;
use serde::Deserialize;

/// The profile that this program is normally built in, so that the two builds share their work.
/// `cargo course` has its own, which the editor's `cargo check` does not lock.
const PROFILE: &str = if cfg!(feature = "cli") {
    "course"
} else {
    "dev"
};

/// Cargo's message about a finished target.
#[derive(Deserialize)]
pub struct Artifact {
    pub target: Target,
    pub filenames: Vec<PathBuf>,
    pub executable: Option<PathBuf>,
    fresh: bool,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
}

/// Builds exactly what `cargo test -p exercises` does, so that under it there is nothing to do.
pub fn build(root: &Path, is_quiet: bool) -> Result<Vec<Artifact>> {
    let (messages, writer) = io::pipe()?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .current_dir(root)
        .args(["build", "--package=exercises", "--test=grade"])
        .args(["--profile", PROFILE])
        .args(is_quiet.then_some("--quiet"))
        .arg("--message-format=json-render-diagnostics")
        .stdin(Stdio::null())
        .stdout(writer);
    let mut cargo = Group::spawn(cargo)?;
    let mut artifacts = Vec::new();
    let notice = Once::new();
    for line in BufReader::new(messages).lines() {
        if let Ok(artifact) = serde_json::from_str::<Artifact>(&line?) {
            if is_quiet && !artifact.fresh {
                notice.call_once(|| eprintln!("Building the libraries that exercises use..."));
            }
            artifacts.push(artifact);
        }
    }
    let built = cargo.wait()?.success();
    ensure!(built, "cargo could not build the exercises' libraries");
    Ok(artifacts)
}
