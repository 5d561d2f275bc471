//! Gives an exercise its starter again, after a backup.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::backup::Backup;
use crate::catalogue::{Course, Exercise};
use crate::files;
use crate::lock::Lock;
use crate::starters::Starters;

/// Puts the starter back. Returns the backup's path relative to the root, or `None` if there was
/// nothing to keep: the file was missing, or was the starter byte for byte.
pub fn to_starter(course: &Course, exercise: &Exercise) -> Result<Option<PathBuf>> {
    let (root, file) = (&course.root, exercise.file());
    let path = root.join(&file);
    let reset = || {
        let lock = Lock::wait_for(root)?;
        let starters = Starters::load(root)?;
        let starter = starters.of(exercise)?.as_bytes();
        let is_as_long = fs::metadata(&path).is_ok_and(|found| found.len() == starter.len() as u64);
        if is_as_long && fs::read(&path).is_ok_and(|bytes| bytes == starter) {
            return Ok(None);
        }
        let backup = Backup::next(root, "reset", &lock)?;
        let copy = backup.add(&file).inspect_err(|_| backup.abandon())?;
        files::write_durably(&path, starter)?;
        anyhow::Ok(copy.map(PathBuf::from))
    };
    reset().with_context(|| format!("{file} was not reset"))
}
