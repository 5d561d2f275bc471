//! Reads and writes the course's text files, naming the path in every error.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// The text as rustc sees it: without a byte order mark, and with `\n` for each line ending.
pub fn normalise(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

pub fn read(path: &Path) -> Result<String> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(normalise(&text))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read(path)?).with_context(|| format!("cannot understand {}", path.display()))
}

/// Replaces the file in one step, so that nobody ever sees half of it. It does not wait for the
/// disk, so it is for what can be made again.
pub fn write(path: &Path, text: &str) -> Result<()> {
    replace(path, |file| file.write_all(text.as_bytes()))
}

/// Like [`write`], for what must outlast a power cut: it is on the disk when this returns.
pub fn write_durably(path: &Path, mut content: impl Read) -> Result<()> {
    create_folder_durably(folder_of(path)?)?;
    replace(path, |file| {
        io::copy(&mut content, file)?;
        file.sync_all()
    })?;
    sync_folder(folder_of(path)?)
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        let folder = folder_of(path)?;
        fs::create_dir_all(folder)?;
        // `create_new` gives it a normal file's permissions, where a temporary file's are private.
        let mut file = tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?;
        fill(file.as_file_mut())?;
        file.persist(path).map_err(|failed| failed.error)?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn folder_of(path: &Path) -> Result<&Path> {
    (path.parent()).with_context(|| format!("{} is in no folder", path.display()))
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

/// The names in a folder, sorted, without hidden ones such as Emacs's `.#name.rs` and macOS's
/// `._name.rs`. A folder that does not exist has none.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut names = fs::read_dir(folder)
        .and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
                .collect::<Result<Vec<_>, _>>()
        })
        .with_context(|| format!("cannot list {}", folder.display()))?;
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}
