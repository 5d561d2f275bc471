//! Gives an exercise its starter again, after a backup.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use grading::catalogue::{Course, Exercise};
use grading::files;
use grading::starters::Starters;

use crate::backup::Backup;
use crate::disk;
use crate::lock::Lock;
use crate::replace::{self, Replaced};

/// Puts the starter back. Returns the backup's path relative to the root, or `None` if there was
/// nothing to keep: the file was missing, or was the starter byte for byte.
pub fn to_starter(course: &Course, exercise: &Exercise) -> Result<Option<PathBuf>> {
    let (root, file) = (&course.root, exercise.file());
    let path = root.join(&file);
    let reset = || {
        let lock = Lock::wait_for(root)?;
        let starters = Starters::load(root)?;
        let starter = starters.of(exercise)?.as_bytes();
        ensure!(!path.is_dir(), "it is not a file");
        let answer = replace::content(&path)?;
        if answer.as_deref() == Some(starter) {
            return Ok(None);
        }
        let backup = Backup::next(root, "reset", &lock)?;
        let copy = answer
            .as_deref()
            .map(|bytes| backup.add_content(&file, bytes));
        let copy = copy.transpose().inspect_err(|_| backup.abandon())?;
        let draft = disk::durable_draft(&path, starter)?;
        let replaced = replace::if_unchanged(&path, &answer, Some(&draft))?;
        ensure!(replaced == Replaced::Done, "it was saved just now");
        disk::sync_folder(files::folder_of(&path)?)?;
        anyhow::Ok(copy.map(PathBuf::from))
    };
    reset().with_context(|| format!("{file} was not reset"))
}
