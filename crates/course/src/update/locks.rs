//! Clears the lock files that git leaves when it is killed together with an update.
//!
//! A git command that takes locks gets a marker file as its input, which we remove when it is over.
//! So a marker that is still there says which locks may be left, and since when. Git inherits the
//! system's lock on the marker too, which tells whether it is still at work.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use grading::files;

use crate::disk;

/// Git takes the index's lock as soon as it starts. A later one is the learner's own, such as that
/// of a `git commit` whose editor is open.
const INDEX_LOCKED_WITHIN: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub enum Locks {
    Index,
    Refs,
}

impl Locks {
    const ALL: [Locks; 2] = [Locks::Index, Locks::Refs];

    fn marker(self, root: &Path) -> PathBuf {
        root.join(match self {
            Locks::Index => ".course/git-has-the-index",
            Locks::Refs => ".course/git-has-refs",
        })
    }

    /// Returns git's standard input.
    pub fn mark(self, root: &Path, input: &str) -> Result<File> {
        let marker = self.marker(root);
        disk::write_durably(&marker, input.as_bytes())?;
        let file = File::open(&marker).and_then(|file| file.lock_shared().map(|()| file));
        file.with_context(|| format!("cannot lock {}", marker.display()))
    }

    pub fn unmark(self, root: &Path) -> Result<()> {
        remove(&self.marker(root))
    }

    pub fn any_is_marked(root: &Path) -> bool {
        Locks::ALL.iter().any(|locks| locks.marker(root).exists())
    }

    /// `locate` gives the path of a name in git's folder.
    pub fn clear_stale(root: &Path, locate: impl Fn(&str) -> Result<PathBuf>) -> Result<()> {
        for locks in Locks::ALL {
            let marker = locks.marker(root);
            let Some(began) = files::modified(&marker) else {
                continue;
            };
            // Waits for a git that has outlived its update.
            let waited = File::open(&marker).and_then(|file| file.lock());
            waited.with_context(|| format!("cannot lock {}", marker.display()))?;
            let names: &[&str] = match locks {
                Locks::Index => &["index.lock"],
                Locks::Refs => &["HEAD.lock", "packed-refs.lock", "refs", "reftable"],
            };
            let is_ours = |made: SystemTime| match locks {
                Locks::Index => (began..began + INDEX_LOCKED_WITHIN).contains(&made),
                Locks::Refs => made >= began,
            };
            let mut paths = names
                .iter()
                .map(|name| locate(name))
                .collect::<Result<Vec<_>>>()?;
            while let Some(path) = paths.pop() {
                paths.extend(files::names_in(&path)?.iter().map(|name| path.join(name)));
                if path.extension() == Some("lock".as_ref())
                    && files::modified(&path).is_some_and(is_ours)
                {
                    remove(&path)?;
                }
            }
            locks.unmark(root)?;
        }
        Ok(())
    }
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}
