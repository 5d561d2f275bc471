//! Calls rustc directly for each program, with the libraries that cargo has built.
//!
//! A cargo target could only ever be the learner's own file. This way a starter, a solution and a
//! wrong answer all take the same road, several at a time, with no lock between them.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::diagnostic::{self, Diagnostic};
use crate::files;
use crate::libraries::{self, CargoOutput, Profile};
use crate::process::{self, Stop};

const COMPILE_LIMIT: Duration = Duration::from_secs(60);
/// More than compiling and running several answers takes.
const ROOM_BYTES: u64 = 64 << 20;

pub struct Toolchain {
    root: PathBuf,
    rustc: PathBuf,
    /// The files of each dependency of the `exercises` package, by the name that code uses.
    crates: BTreeMap<String, Vec<PathBuf>>,
    search_folders: BTreeSet<PathBuf>,
    scratch: PathBuf,
    /// When rustc and each library were written.
    stamps: BTreeMap<PathBuf, Option<SystemTime>>,
    /// When this program was.
    own_stamp: Option<SystemTime>,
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
    /// For a command that runs once.
    pub fn build(root: &Path, profile: Profile) -> Result<Toolchain> {
        Toolchain::build_with(root, profile, CargoOutput::Notice, &Stop::default())
    }

    pub fn build_with(
        root: &Path,
        profile: Profile,
        output: CargoOutput,
        stop: &Stop,
    ) -> Result<Toolchain> {
        let artifacts = libraries::build(root, profile, output, stop)?;
        let manifest: Manifest = files::read_toml(&root.join("exercises/Cargo.toml"))?;
        let is_dependency = |name: &str| {
            let mut keys = manifest.dependencies.keys();
            keys.any(|key| key.replace('-', "_") == name)
        };
        let rustc = find_rustc(root)?;
        let mut stamps = BTreeMap::from([(rustc.clone(), files::modified(&rustc))]);
        let (mut crates, mut search_folders, mut scratch) =
            (BTreeMap::new(), BTreeSet::new(), None);
        for artifact in artifacts {
            let (name, built) = (artifact.target.name, artifact.filenames);
            let Some(folder) = built.first().and_then(|file| file.parent()) else {
                continue;
            };
            if name == "exercises" {
                scratch = Some(folder.join("grading"));
            } else if !name.starts_with("build-script") {
                search_folders.insert(folder.to_owned());
                stamps.extend(
                    built
                        .iter()
                        .map(|file| (file.clone(), files::modified(file))),
                );
                if is_dependency(&name) && crates.insert(name.clone(), built).is_some() {
                    bail!("`{name}` is built twice for `exercises`, so its name is ambiguous");
                }
            }
        }
        Ok(Toolchain {
            root: root.to_owned(),
            rustc,
            crates,
            search_folders,
            scratch: scratch.context("cargo did not build the `exercises` library")?,
            stamps,
            own_stamp: env::current_exe().ok().and_then(|it| files::modified(&it)),
        })
    }

    /// Whether rustc and the libraries are still the files that they were. `cargo clean` and
    /// `rustup update` end that, and then the toolchain has to be built again.
    pub fn is_intact(&self) -> bool {
        (self.stamps.iter()).all(|(file, stamp)| files::modified(file) == *stamp)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn crate_names(&self) -> Vec<&str> {
        self.crates.keys().map(String::as_str).collect()
    }

    /// Changes whenever rustc, a library or this program does.
    pub(crate) fn fingerprint(&self) -> impl Hash {
        (&self.stamps, self.own_stamp)
    }

    /// A folder of ours under `target/`.
    pub(crate) fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// An empty folder for one program.
    pub fn stage(&self) -> Result<TempDir> {
        fs::create_dir_all(&self.scratch)
            .and_then(|()| TempDir::new_in(&self.scratch))
            .with_context(|| format!("cannot write in {}", self.scratch.display()))
    }

    /// Finds a full disk by writing to it, since what it broke may not have been able to say so.
    pub(crate) fn ensure_room(&self) -> Result<()> {
        let fill = |mut file| io::copy(&mut io::repeat(0).take(ROOM_BYTES), &mut file);
        let filled = tempfile::tempfile_in(&self.scratch).and_then(fill);
        filled.with_context(|| format!("cannot write in {}", self.scratch.display()))?;
        Ok(())
    }

    /// Compiles into `stage`. The first of the `arguments` is the main file, relative to `folder`, and
    /// the others override the usual options.
    pub fn compile(
        &self,
        folder: &Path,
        arguments: &[&str],
        stage: &TempDir,
        stop: &Stop,
    ) -> Result<Compiled> {
        let program = stage
            .path()
            .join(format!("program{}", env::consts::EXE_SUFFIX));
        let mut rustc = Command::new(&self.rustc);
        rustc
            .current_dir(folder)
            .args(["--edition=2024", "--crate-name=program"])
            .args(["--error-format=json", "-Awarnings"])
            .args(["-Cstrip=debuginfo", "-Cembed-bitcode=no"])
            .args(arguments)
            .arg("-o")
            .arg(&program);
        // Checks reach the answer as `../name.rs`. Messages should give the path that one types.
        if let Some((chapter, _)) = arguments[0].split_once("/checks/") {
            rustc.arg(format!("--remap-path-prefix={chapter}/checks/..={chapter}"));
        }
        for folder in &self.search_folders {
            rustc.arg(format!("-Ldependency={}", folder.display()));
        }
        // Both files of each: cargo may leave the metadata out of the `.rlib`.
        for (name, files) in &self.crates {
            rustc.args(
                files
                    .iter()
                    .map(|file| format!("--extern={name}={}", file.display())),
            );
        }
        let finished = process::run(rustc, COMPILE_LIMIT, stage.path(), stop)?;
        if finished.ending.is_success() {
            return Ok(Compiled::Program(program));
        }
        ensure!(
            self.is_intact(),
            "rustc or a library was removed or replaced meanwhile"
        );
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
