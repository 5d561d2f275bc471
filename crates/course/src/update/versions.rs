//! The three commits that an update looks at, and what changed between two of them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::git::{Git, Tree};
use grading::catalogue::{about_path, answer_path, solution_path};
use grading::{files, starters};

pub struct Version {
    pub commit: String,
    pub tree: Tree,
    /// The text of each exercise's starter, by id. The catalogue would not do: a half-updated book
    /// may not yield one.
    pub starters: BTreeMap<String, String>,
}

pub struct Versions {
    /// The course as the learner last had it.
    pub old: Version,
    /// The commit and files of the learner's branch.
    pub head: String,
    pub committed: Tree,
    pub new: Version,
    /// Exercises whose file changed upstream into something that is no starter. Upstream is then a
    /// fork, and that is an answer that the learner pushed from another clone.
    pub answered_upstream: BTreeSet<String>,
    /// From old ids to new ones.
    pub renamed: BTreeMap<String, String>,
    /// Every path that differs between `old` and `new`. An update touches no other.
    pub changed: Vec<String>,
}

impl Versions {
    /// `None` if the branch already has the commit `upstream`.
    pub fn compare(git: Git, upstream: &str) -> Result<Option<Versions>> {
        let head = git.run(&["rev-parse", "HEAD"])?;
        let base = (git.run(&["merge-base", &head, upstream]))
            .context("your branch and its upstream have no commit in common")?;
        if base == upstream {
            return Ok(None);
        }
        let (old, new) = (Version::at(git, &base)?, Version::at(git, upstream)?);
        let paths = BTreeSet::from_iter(old.tree.keys().chain(new.tree.keys()));
        let differs = |path: &&String| old.tree.get(*path) != new.tree.get(*path);
        let changed = paths.into_iter().filter(differs).cloned().collect();
        let [old_ids, new_ids] =
            [&old, &new].map(|it| BTreeSet::from_iter(it.starters.keys().cloned()));

        // A starter may be rewritten as it is renamed, and then its other files give it away.
        let moves = git.renames(&base, upstream)?;
        let mut added = Vec::from_iter(new_ids.difference(&old_ids));
        let mut renamed = BTreeMap::new();
        for old_id in old_ids.difference(&new_ids) {
            let is_successor = |new_id: &&String| {
                let mut pairs = files_of(old_id).into_iter().zip(files_of(new_id));
                pairs.any(|(from, to)| moves.get(&from) == Some(&to))
            };
            if let Some(position) = added.iter().position(is_successor) {
                renamed.insert(old_id.clone(), added.remove(position).clone());
            }
        }
        let mut versions = Versions {
            old,
            committed: git.tree(&head)?,
            head,
            new,
            answered_upstream: BTreeSet::new(),
            renamed,
            changed,
        };
        for id in new_ids {
            let file = answer_path(&id);
            if versions.changed.contains(&file)
                && versions.new.tree.contains_key(&file)
                && !versions.is_starter(&id, &git.file(upstream, &file)?)
            {
                versions.answered_upstream.insert(id);
            }
        }
        Ok(Some(versions))
    }

    pub fn ids(&self) -> BTreeSet<&String> {
        self.old
            .starters
            .keys()
            .chain(self.new.starters.keys())
            .collect()
    }

    pub fn answer_files(&self) -> BTreeSet<String> {
        self.ids().into_iter().map(|id| answer_path(id)).collect()
    }

    /// Only the lock file says what a starter is. A commit may hold anybody's answer.
    pub fn is_starter(&self, id: &str, bytes: &[u8]) -> bool {
        let mut starters = [&self.old, &self.new]
            .into_iter()
            .filter_map(|it| it.starters.get(id));
        starters.any(|starter| is_text(bytes, starter))
    }

    /// What the branch will hold: the new commit, with the answers that the learner committed here.
    /// An answer that upstream has too stays upstream's, so that a push replaces nothing.
    pub fn merged_tree(&self) -> Tree {
        let mut tree = self.new.tree.clone();
        for id in self.ids() {
            let file = answer_path(id);
            let committed = self.committed.get(&file);
            if let Some(entry) = committed.filter(|_| committed != self.old.tree.get(&file))
                && !self.answered_upstream.contains(id)
            {
                let successor = self
                    .renamed
                    .get(id)
                    .filter(|it| !self.answered_upstream.contains(*it));
                let successor = successor.map(|new_id| answer_path(new_id));
                let vacant = successor.filter(|path| !self.committed.contains_key(path));
                tree.insert(vacant.unwrap_or(file), entry.clone());
            }
        }
        tree
    }
}

impl Version {
    fn at(git: Git, commit: &str) -> Result<Version> {
        let text = String::from_utf8(git.file(commit, starters::PATH)?)?;
        let starters = toml::from_str(&files::normalise(&text));
        Ok(Version {
            commit: commit.to_owned(),
            tree: git.tree(commit)?,
            starters: starters
                .with_context(|| format!("cannot understand {commit}:{}", starters::PATH))?,
        })
    }
}

/// Whatever its line endings.
pub fn is_text(bytes: &[u8], text: &str) -> bool {
    str::from_utf8(bytes).is_ok_and(|found| files::normalise(found) == text)
}

fn files_of(id: &str) -> [String; 3] {
    [answer_path(id), solution_path(id), about_path(id)]
}
