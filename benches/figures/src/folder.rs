//! The folders that the book's `measured` reads.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::{Run, Sheet, catalogue};

pub struct Folder {
    path: PathBuf,
    committed: bool,
}

impl Folder {
    /// The committed run, which the book shows until you have measured a figure yourself.
    pub fn recorded() -> Folder {
        Folder {
            path: in_benches("recorded"),
            committed: true,
        }
    }

    /// What `cargo bench` writes.
    pub fn local() -> Folder {
        Folder::measured_here(&in_benches("local"))
    }

    pub fn measured_here(path: &Path) -> Folder {
        Folder {
            path: path.to_owned(),
            committed: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What [`Folder::write`] would write, by file name.
    pub fn files(&self, sheets: &[Sheet]) -> BTreeMap<String, String> {
        let origin = if self.committed {
            "Recorded on another machine"
        } else {
            "Measured on this machine"
        };
        (sheets.iter().flat_map(|sheet| sheet.files(origin))).collect()
    }

    /// Makes the folder, and fails if it cannot be written to. Call it before a long measurement.
    pub fn prepare(&self) -> Result<()> {
        // Only in a folder of our own making: `--out` may name one that holds other things.
        if !self.committed && (!self.path.exists() || self.path == in_benches("local")) {
            replace(&self.path, ".gitignore", "*\n")?;
        }
        let probe = tempfile::tempfile_in(&self.path);
        probe.with_context(|| format!("cannot write in {}", self.path.display()))?;
        Ok(())
    }

    /// Stores `sheets`. Every other file stays as it is.
    pub fn write(&self, sheets: &[Sheet]) -> Result<()> {
        self.prepare()?;
        (self.files(sheets).iter()).try_for_each(|(name, text)| replace(&self.path, name, text))
    }

    /// Everything that is drawn from `runs`, by file name.
    pub fn draw(&self, runs: &[Run]) -> Result<BTreeMap<String, String>> {
        Ok(self.files(&catalogue::sheets(runs)?))
    }

    /// Stores `runs` with their figures. Those of other runs stay as they are.
    pub fn publish(&self, runs: &[Run]) -> Result<()> {
        // Drawn before anything is written, so that a failure leaves the old results whole.
        let sheets = catalogue::sheets(runs)?;
        self.write(&sheets)?;
        let fresh = self.files(&sheets);
        for entry in fs::read_dir(&self.path)? {
            let name = entry?.file_name().display().to_string();
            let drawn = [".txt", ".md", ".svg"]
                .iter()
                .any(|kind| name.ends_with(kind));
            let replaced = runs.iter().any(|run| catalogue::is_of_run(&name, run));
            if drawn && replaced && !fresh.contains_key(&name) {
                fs::remove_file(self.path.join(name))?;
            }
        }
        runs.iter().try_for_each(|run| run.save(&self.path))
    }
}

fn in_benches(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name)
}

/// Writes a file so that a reader sees either all of the old text or all of the new.
pub(crate) fn replace(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    let write = || {
        fs::create_dir_all(folder)?;
        // Not `NamedTempFile::new_in`, whose files only their owner can read.
        let mut file: NamedTempFile =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        file.persist(&path)?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
