//! Finds or installs mdBook, and has it build the book.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use process_group::Group;

const PINNED: &str = "0.5.2";
/// How `mdbook --version` begins for any release that can build the book.
const FITTING: &str = "mdbook v0.5.";
const TOOLS: &str = "target/tools";

pub struct MdBook<'a> {
    pub root: &'a Path,
    /// For what the installer and mdBook print.
    pub log: File,
}

impl MdBook<'_> {
    pub fn find_or_install(&self, on_install: impl FnOnce()) -> Result<PathBuf> {
        let tools = self.root.join(TOOLS);
        let installed = tools.join("bin/mdbook");
        if let Some(found) = [Path::new("mdbook"), &installed]
            .into_iter()
            .find(|it| fits(it))
        {
            return Ok(found.to_owned());
        }
        on_install();
        // Another loop may be installing it.
        let lock = fs::create_dir_all(&tools).and_then(|()| File::create(tools.join("lock")));
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock));
        let _lock = lock.with_context(|| format!("cannot write in {TOOLS}"))?;
        if !fits(&installed) {
            self.install(&tools)?;
        }
        Ok(installed)
    }

    fn install(&self, tools: &Path) -> Result<()> {
        let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
        // It must not slow a verdict.
        let mut install = Command::new(if cfg!(unix) { "nice".as_ref() } else { &*cargo });
        if cfg!(unix) {
            install.args(["-n", "19"]).arg(&cargo);
        }
        // In a folder of its own, it holds no lock of ours, and resumes after a quit.
        let build = tools.join("build");
        install
            .args([
                "install",
                "mdbook",
                "--version",
                PINNED,
                "--locked",
                "--force",
            ])
            // It builds one book for each start, so compiling it quickly matters more than its speed.
            .args(["--debug", "--no-default-features", "--features=search"])
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "0")
            .arg("--root")
            .arg(tools)
            .arg("--target-dir")
            .arg(&build);
        ensure!(self.succeeds(install)?, "could not install mdBook");
        let _ = fs::remove_dir_all(build);
        Ok(())
    }

    pub fn build(&self, program: &Path, pages: &Path) -> Result<()> {
        let mut build = Command::new(program);
        build
            .args(["build", "--dest-dir"])
            .arg(pages)
            .env(preprocessor::LIVE_VARIABLE, "1")
            .env("MDBOOK_PREPROCESSOR__COURSE__COMMAND", preprocessor()?);
        ensure!(self.succeeds(build)?, "could not build the book");
        Ok(())
    }

    fn succeeds(&self, mut command: Command) -> Result<bool> {
        command
            .current_dir(self.root)
            .stdin(Stdio::null())
            .stdout(self.log.try_clone()?)
            .stderr(self.log.try_clone()?);
        Ok(Group::spawn(command)?.wait()?.success())
    }
}

fn fits(mdbook: &Path) -> bool {
    let version = Command::new(mdbook).arg("--version").output();
    version.is_ok_and(|version| version.stdout.starts_with(FITTING.as_bytes()))
}

/// This very program. book.toml goes through cargo, which would have to build another first.
fn preprocessor() -> Result<String> {
    let program = env::current_exe()?.to_string_lossy().into_owned();
    // Linux says this of a program that cargo has rebuilt since it started.
    let program = program.trim_end_matches(" (deleted)");
    Ok(shlex::try_join([program, "preprocess"])?)
}
