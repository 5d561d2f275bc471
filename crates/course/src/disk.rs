//! Writes files so that nobody ever sees half of one, naming the path in every error.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use grading::files::folder_of;
use tempfile::TempPath;

/// It does not wait for the disk, so it is for what can be made again.
pub fn write(path: &Path, text: &str) -> Result<()> {
    put(draft(path, |file| file.write_all(text.as_bytes()))?, path)
}

/// Like [`write`], for what must outlast a power cut: it is on the disk when this returns.
pub fn write_durably(path: &Path, content: impl Read) -> Result<()> {
    put(durable_draft(path, content)?, path)?;
    sync_folder(folder_of(path)?)
}

/// A temporary file beside `path`, ready to be renamed to it.
pub fn durable_draft(path: &Path, mut content: impl Read) -> Result<TempPath> {
    create_folder_durably(folder_of(path)?)?;
    draft(path, |file| {
        io::copy(&mut content, file)?;
        file.sync_all()
    })
}

fn draft(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<TempPath> {
    let write = || {
        let folder = folder_of(path)?;
        fs::create_dir_all(folder)?;
        // `create_new` gives it a normal file's permissions, where a temporary file's are private.
        let mut file = tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?;
        fill(file.as_file_mut())?;
        anyhow::Ok(file.into_temp_path())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn put(draft: TempPath, path: &Path) -> Result<()> {
    let renamed = draft.persist(path).map_err(|failed| failed.error);
    renamed.with_context(|| format!("cannot write {}", path.display()))
}

pub fn create_folder_durably(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    create_folder_durably(folder_of(folder)?)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    sync_folder(folder_of(folder)?)
}

/// Puts a folder's list of names on the disk. Only Unix lets a folder be opened for that.
pub fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) {
        let synced = File::open(folder).and_then(|opened| opened.sync_all());
        synced.with_context(|| format!("cannot sync {}", folder.display()))?;
    }
    Ok(())
}
