//! Calls rustc directly for each program, with the libraries that cargo has built.
//!
//! A cargo target could only ever be the learner's own file. This way a starter, a solution and a
//! wrong answer all take the same road, several at a time, with no lock between them.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::cargo::{self, CargoOutput, Profile};
use crate::diagnostic::{self, Diagnostic};
use crate::files;
use crate::kit::Kit;
use crate::libraries::Libraries;
use crate::process::{self, Stop};

const COMPILE_LIMIT: Duration = Duration::from_secs(60);
/// More than compiling and running several answers takes.
const ROOM_BYTES: u64 = 64 << 20;

pub struct Toolchain {
    root: PathBuf,
    rustc: PathBuf,
    base: Arc<Libraries>,
    /// Locked during a build, so that a kit is built once however many threads need it.
    kits: Mutex<BTreeMap<Kit, Arc<Libraries>>>,
    kits_output: CargoOutput,
    scratch: PathBuf,
    /// When rustc was written.
    rustc_stamp: Option<SystemTime>,
    /// When this program was.
    own_stamp: Option<SystemTime>,
}

pub enum Compiled {
    Program(PathBuf),
    /// Never empty.
    Errors(Vec<Diagnostic>),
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
        let artifacts = cargo::build(root, &Kit::BASE, profile, output, stop)?;
        let base = Libraries::new(artifacts, &Kit::BASE.crates(root)?)?;
        let rustc = find_rustc(root)?;
        Ok(Toolchain {
            root: root.to_owned(),
            scratch: base.folder.join("grading"),
            base: Arc::new(base),
            kits: Mutex::default(),
            // Whoever showed all of cargo's output has the screen by then.
            kits_output: match output {
                CargoOutput::All => CargoOutput::Nothing,
                other => other,
            },
            rustc_stamp: files::modified(&rustc),
            own_stamp: env::current_exe().ok().and_then(|it| files::modified(&it)),
            rustc,
        })
    }

    fn kits(&self) -> MutexGuard<'_, BTreeMap<Kit, Arc<Libraries>>> {
        self.kits.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether using the kit needs no call to cargo.
    pub fn has(&self, kit: &Kit) -> bool {
        *kit == Kit::BASE || self.kits().contains_key(kit)
    }

    pub(crate) fn libraries(&self, kit: &Kit, stop: &Stop) -> Result<Arc<Libraries>> {
        if *kit == Kit::BASE {
            return Ok(self.base.clone());
        }
        let mut kits = self.kits();
        if !kits.contains_key(kit) {
            // One profile for every command, so that nobody builds a kit twice.
            let built = cargo::build(&self.root, kit, Profile::Course, self.kits_output, stop)?;
            let libraries = Libraries::new(built, &kit.crates(&self.root)?)?;
            kits.insert(kit.clone(), Arc::new(libraries));
        }
        Ok(kits[kit].clone())
    }

    /// Whether rustc and the libraries are still the files that they were. `cargo clean` and
    /// `rustup update` end that, and then the toolchain has to be built again.
    pub fn is_intact(&self) -> bool {
        files::modified(&self.rustc) == self.rustc_stamp
            && self.base.is_intact()
            && self.kits().values().all(|kit| kit.is_intact())
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Changes whenever rustc, one of the libraries or this program does.
    pub(crate) fn fingerprint<'a>(&self, libraries: &'a Libraries) -> impl Hash + use<'a> {
        (&libraries.stamps, self.rustc_stamp, self.own_stamp)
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
        kit: &Kit,
        folder: &Path,
        arguments: &[&str],
        stage: &TempDir,
        stop: &Stop,
    ) -> Result<Compiled> {
        let libraries = self.libraries(kit, stop)?;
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
        rustc.args(libraries.rustc_arguments());
        let finished = process::run(rustc, COMPILE_LIMIT, stage.path(), stop)?;
        if finished.ending.is_success() {
            return Ok(Compiled::Program(program));
        }
        ensure!(
            files::modified(&self.rustc) == self.rustc_stamp && libraries.is_intact(),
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
