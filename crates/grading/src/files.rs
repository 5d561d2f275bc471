//! Reads the course's text files, naming the path in every error.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// The text as rustc sees it: without a byte order mark, and with `\n` for each line ending.
pub fn normalise(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    // Searching for a byte is far quicker than replacing, in a build that is not optimised.
    match text.as_bytes().contains(&b'\r') {
        true => text.replace("\r\n", "\n"),
        false => text.to_owned(),
    }
}

pub fn read(path: &Path) -> Result<String> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(normalise(&text))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read(path)?).with_context(|| format!("cannot understand {}", path.display()))
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

pub fn folder_of(path: &Path) -> Result<&Path> {
    (path.parent()).with_context(|| format!("{} is in no folder", path.display()))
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
