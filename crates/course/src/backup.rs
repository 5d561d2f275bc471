//! Copies of the learner's files, made before anything overwrites them.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::disk;
use crate::lock::Lock;
use grading::files;

const FOLDER: &str = ".course/backups";

/// A folder such as `.course/backups/0007-reset`, in which files keep their paths.
pub struct Backup<'a> {
    root: &'a Path,
    /// Relative to the root.
    pub folder: String,
}

impl<'a> Backup<'a> {
    /// Takes the number after the highest in use, so no backup ever replaces another. The folder
    /// appears with its first file.
    pub fn next(root: &'a Path, occasion: &str, _: &'a Lock) -> Result<Backup<'a>> {
        let names = files::names_in(&root.join(FOLDER))?;
        let numbers = (names.iter()).filter_map(|name| name.split('-').next()?.parse::<u32>().ok());
        let number = u64::from(numbers.max().unwrap_or(0)) + 1;
        let folder = format!("{FOLDER}/{number:04}-{occasion}");
        Ok(Backup { root, folder })
    }

    /// Copies a file's bytes to the disk and says where, or `None` if there is no such file.
    pub fn add(&self, file: &str) -> Result<Option<String>> {
        let path = self.root.join(file);
        let copy = || {
            if !path.try_exists()? {
                return Ok(None);
            }
            ensure!(path.is_file(), "it is not a file");
            self.add_content(file, File::open(&path)?).map(Some)
        };
        copy().with_context(|| format!("cannot back up {file}"))
    }

    pub fn add_content(&self, name: &str, content: impl Read) -> Result<String> {
        let copy = format!("{}/{name}", self.folder);
        disk::write_durably(&self.root.join(&copy), content)?;
        Ok(copy)
    }

    /// For a backup that failed, before anything was overwritten: gives the disk its space back.
    pub fn abandon(&self) {
        let _ = fs::remove_dir_all(self.root.join(&self.folder));
    }
}
