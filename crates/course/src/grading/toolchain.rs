//! Calls rustc directly for each program, with the libraries that cargo has built.
//!
//! A cargo target could only ever be the learner's own file. This way a starter, a solution and a
//! wrong answer all take the same road, several at a time, with no lock between them.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use tempfile::TempDir;

use super::diagnostic::{self, Diagnostic};
use super::libraries::{self, Artifact};
use super::process;
use crate::files;

const COMPILE_LIMIT: Duration = Duration::from_secs(60);

pub struct Toolchain {
    rustc: PathBuf,
    /// The dependencies of the `exercises` package, by the names that code uses.
    crates: BTreeMap<String, PathBuf>,
    search_folders: BTreeSet<PathBuf>,
    scratch: PathBuf,
    fingerprint: u64,
}

pub enum Compiled {
    Program(PathBuf),
    /// Never empty.
    Errors(Vec<Diagnostic>),
}

#[derive(Deserialize)]
struct Manifest {
    dependencies: toml::Table,
}

impl Toolchain {
    pub fn build(root: &Path) -> Result<Toolchain> {
        Toolchain::from_artifacts(root, libraries::build(root, true)?)
    }

    /// The same, with cargo's own account of its progress.
    pub fn build_in_view(root: &Path) -> Result<Toolchain> {
        Toolchain::from_artifacts(root, libraries::build(root, false)?)
    }

    fn from_artifacts(root: &Path, artifacts: Vec<Artifact>) -> Result<Toolchain> {
        let manifest: Manifest = files::read_toml(&root.join("exercises/Cargo.toml"))?;
        let is_dependency = |name: &str| {
            let mut keys = manifest.dependencies.keys();
            keys.any(|key| key.replace('-', "_") == name)
        };
        let (mut crates, mut search_folders) = (BTreeMap::new(), BTreeSet::new());
        let (mut libraries, mut scratch) = (BTreeSet::new(), None);
        for artifact in artifacts {
            let Some(file) = artifact.filenames.into_iter().next() else {
                continue;
            };
            let folder = file.parent().context("a library is in a folder")?;
            if artifact.executable.is_some() {
                scratch = Some(folder.with_file_name("grading"));
            } else if !artifact.target.name.starts_with("build-script") {
                search_folders.insert(folder.to_owned());
                libraries.insert((file.clone(), fs::metadata(&file)?.modified()?));
                let name = artifact.target.name;
                if is_dependency(&name) && crates.insert(name.clone(), file).is_some() {
                    bail!("`{name}` is built twice for `exercises`, so its name is ambiguous");
                }
            }
        }
        let mut hasher = DefaultHasher::new();
        libraries.hash(&mut hasher);
        Ok(Toolchain {
            rustc: find_rustc(root)?,
            crates,
            search_folders,
            scratch: scratch.context("cargo did not build the `grade` test")?,
            fingerprint: hasher.finish(),
        })
    }

    pub fn crate_names(&self) -> Vec<&str> {
        self.crates.keys().map(String::as_str).collect()
    }

    /// Changes whenever a library is rebuilt, this one included.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// A folder of ours under `target/`.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// An empty folder for one program.
    pub fn stage(&self) -> Result<TempDir> {
        fs::create_dir_all(&self.scratch)
            .and_then(|()| TempDir::new_in(&self.scratch))
            .with_context(|| format!("cannot write in {}", self.scratch.display()))
    }

    /// Compiles `main`, a path relative to `root`, into `stage`.
    pub fn compile(&self, root: &Path, main: &str, stage: &TempDir) -> Result<Compiled> {
        let program = stage
            .path()
            .join(format!("program{}", env::consts::EXE_SUFFIX));
        let mut rustc = Command::new(&self.rustc);
        rustc
            .current_dir(root)
            .args([main, "--edition=2024", "--crate-name=program"])
            .args(["--error-format=json", "-Awarnings"])
            .args(["-Cstrip=debuginfo", "-Cembed-bitcode=no"])
            .arg("-o")
            .arg(&program);
        // Checks reach the answer as `../name.rs`. Messages should give the path that one types.
        if let Some((chapter, _)) = main.split_once("/checks/") {
            rustc.arg(format!("--remap-path-prefix={chapter}/checks/..={chapter}"));
        }
        for folder in &self.search_folders {
            rustc.arg(format!("-Ldependency={}", folder.display()));
        }
        for (name, file) in &self.crates {
            rustc.arg(format!("--extern={name}={}", file.display()));
        }
        let finished = process::run(rustc, COMPILE_LIMIT)?;
        if finished.ending.is_success() {
            return Ok(Compiled::Program(program));
        }
        Ok(Compiled::Errors(diagnostic::errors_of(&finished)))
    }
}

/// The compiler itself. The `rustc` on `PATH` is rustup, which would look for it on every call.
fn find_rustc(root: &Path) -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("RUSTC") {
        return Ok(chosen.into());
    }
    let mut ask = Command::new("rustc");
    let answer = ask.arg("--print=sysroot").current_dir(root).output();
    let sysroot = String::from_utf8(answer.context("cannot start rustc")?.stdout)?;
    Ok(Path::new(sysroot.trim_end()).join("bin/rustc"))
}
