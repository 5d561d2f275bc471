//! The JSON files in `.course/`. Each carries its format's version.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::backup::Backup;
use crate::disk;
use crate::lock::Lock;
use grading::files;

pub trait Stored: Serialize + DeserializeOwned {
    const PATH: &str;
    const FORMAT: u32;
    /// What the loss of this file means for the learner.
    const IF_LOST: &str;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

pub enum Found<T> {
    Nothing,
    Sound(T),
    Damaged,
}

/// A later format is an error, so that such a file is never overwritten.
pub fn load<T: Stored>(root: &Path) -> Result<Found<T>> {
    let name = T::PATH;
    let bytes = match fs::read(root.join(name)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
        read => read.with_context(|| format!("cannot read {name}"))?,
    };
    let text =
        String::from_utf8(bytes).map_or_else(|_| String::new(), |text| files::normalise(&text));
    if let Ok(Versioned::<()> { format, .. }) = serde_json::from_str(&text) {
        ensure!(
            format <= T::FORMAT,
            "{name} was written by a newer course (format {format}); update this one"
        );
    }
    let parsed = serde_json::from_str::<Versioned<T>>(&text);
    Ok(parsed.map_or(Found::Damaged, |file| Found::Sound(file.content)))
}

/// Moves a damaged file among the backups, and returns a notice that says so.
pub fn load_or_set_aside<T: Stored>(
    root: &Path,
    lock: &Lock,
) -> Result<(Option<T>, Option<String>)> {
    match load(root)? {
        Found::Nothing => Ok((None, None)),
        Found::Sound(content) => Ok((Some(content), None)),
        Found::Damaged => {
            let (name, meaning) = (T::PATH, T::IF_LOST);
            let backup = Backup::next(root, "damaged", lock)?;
            let short_name = name.trim_start_matches(".course/");
            let copy = backup.add_content(short_name, fs::File::open(root.join(name))?);
            let copy = copy.with_context(|| format!("{name} is damaged"))?;
            fs::remove_file(root.join(name)).with_context(|| format!("cannot remove {name}"))?;
            let notice = format!("{name} was damaged, so it was set aside as {copy}. {meaning}");
            Ok((None, Some(notice)))
        }
    }
}

pub fn save<T: Stored>(root: &Path, content: &T, _: &Lock) -> Result<()> {
    let format = T::FORMAT;
    let json = serde_json::to_vec_pretty(&Versioned { format, content })?;
    disk::write_durably(&root.join(T::PATH), json.as_slice())
}
