//! Replaces a file that the learner may be saving at this very moment.
//!
//! Looking and then renaming would lose a save that came in between. So the old file is moved
//! aside first and looked at there, and nothing is ever renamed onto a name that exists.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use grading::files;
use tempfile::TempPath;

/// The bytes of a file, or `None` if there is no file at its path.
pub type Content = Option<Vec<u8>>;

#[must_use]
#[derive(Debug, PartialEq)]
pub enum Replaced {
    Done,
    /// The file was not as expected, and holds what was saved.
    SavedMeanwhile,
}

pub fn content(path: &Path) -> Result<Content> {
    let read = path.is_file().then(|| fs::read(path)).transpose();
    read.with_context(|| format!("cannot read {}", path.display()))
}

/// Moves `new` to `path`, or with no `new` removes `path`, if that still holds `expected`.
pub fn if_unchanged(path: &Path, expected: &Content, new: Option<&Path>) -> Result<Replaced> {
    let aside = set_aside(path)?;
    let put_in = || match (&aside, new) {
        (Some(aside), _) if content(aside)? != *expected => Ok(Replaced::SavedMeanwhile),
        (_, None) => Ok(Replaced::Done),
        (_, Some(new)) => match rename_to_vacant(new, path) {
            Err(_) if path.is_file() => Ok(Replaced::SavedMeanwhile),
            renamed => Ok(renamed.map(|()| Replaced::Done)?),
        },
    };
    let replaced: Result<Replaced> = put_in();
    if let Some(aside) = &aside {
        let is_backed_up = || content(aside).is_ok_and(|found| found == *expected);
        let is_back =
            !matches!(replaced, Ok(Replaced::Done)) && rename_to_vacant(aside, path).is_ok();
        // After two saves within this call, the first stays beside the second.
        if !is_back && path.exists() == new.is_some() && is_backed_up() {
            fs::remove_file(aside)?;
        }
    }
    replaced.with_context(|| format!("cannot write {}", path.display()))
}

/// It keeps the file's name in its own, for whoever finds it after a kill.
fn set_aside(path: &Path) -> Result<Option<PathBuf>> {
    if path.is_dir() || path.symlink_metadata().is_err() {
        return Ok(None);
    }
    let mut name = tempfile::Builder::new();
    let prefix = format!(
        "{}.replaced-",
        path.file_name().unwrap_or_default().display()
    );
    let moved = (name.prefix(&prefix).disable_cleanup(true))
        .make_in(files::folder_of(path)?, |aside| {
            rename_to_vacant(path, aside)
        });
    match moved {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        moved => {
            let moved = moved.with_context(|| format!("cannot write {}", path.display()))?;
            Ok(Some(moved.path().to_owned()))
        }
    }
}

fn rename_to_vacant(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = TempPath::try_from_path(from)?;
    from.disable_cleanup(true);
    Ok(from.persist_noclobber(to)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_expected_is_replaced_or_removed_and_nothing_is_left_beside_it() {
        let texts = [None, Some("old"), Some("saved")];
        let bytes = |text: Option<&str>| text.map(|text| text.as_bytes().to_vec());
        for (there, expected) in texts.into_iter().flat_map(|a| texts.map(|b| (a, b))) {
            for new in [None, Some("new")] {
                let (folder, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
                let (path, source) = (folder.path().join("a.rs"), other.path().join("b.rs"));
                there.inspect(|text| fs::write(&path, text).unwrap());
                new.inspect(|text| fs::write(&source, text).unwrap());
                let replaced = if_unchanged(&path, &bytes(expected), new.map(|_| &*source));
                let (outcome, left) = match there.is_none() || there == expected {
                    true => (Replaced::Done, new),
                    false => (Replaced::SavedMeanwhile, there),
                };
                assert_eq!(replaced.unwrap(), outcome);
                assert_eq!(content(&path).unwrap(), bytes(left));
                assert_eq!(
                    folder.path().read_dir().unwrap().count(),
                    left.iter().count()
                );
            }
        }
    }

    #[test]
    fn a_failure_puts_the_file_back() {
        let folder = tempfile::tempdir().unwrap();
        let (path, old) = (folder.path().join("a.rs"), Some(b"old".to_vec()));
        fs::write(&path, "old").unwrap();
        if_unchanged(&path, &old, Some(&folder.path().join("absent"))).unwrap_err();
        assert_eq!(content(&path).unwrap(), old);
    }
}
