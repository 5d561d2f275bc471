//! Lets one copy of the command at a time change the learner's files.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

use crate::disk;
use grading::files;

const PATH: &str = ".course/lock";

/// Held until it is dropped. The system releases it however the process ends, so it is never stale.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn wait_for(root: &Path) -> Result<Lock> {
        let path = root.join(PATH);
        disk::create_folder_durably(files::folder_of(&path)?)?;
        let file = File::create(&path).and_then(|file| file.lock().map(|()| file));
        let _file = file.with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(Lock { _file })
    }
}
