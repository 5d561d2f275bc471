//! The three commits that an update looks at, and what the course changed between two of them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::git::{Git, Tree};
use crate::catalogue::{about_path, answer_path, solution_path};
use crate::starters;

pub struct Version {
    pub commit: String,
    pub tree: Tree,
}

pub struct Versions {
    /// The course as the learner last had it.
    pub old: Version,
    /// The same, with whatever the learner has committed.
    pub head: Version,
    pub new: Version,
    pub old_ids: BTreeSet<String>,
    pub new_ids: BTreeSet<String>,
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
        let version = |commit: &str| {
            let tree = git.tree(commit)?;
            anyhow::Ok(Version {
                commit: commit.to_owned(),
                tree,
            })
        };
        let (old, head, new) = (version(&base)?, version(&head)?, version(upstream)?);
        let paths = BTreeSet::from_iter(old.tree.keys().chain(new.tree.keys()));
        let differs = |path: &&String| old.tree.get(*path) != new.tree.get(*path);
        let changed = paths.into_iter().filter(differs).cloned().collect();
        let (old_ids, new_ids) = (ids(git, &base)?, ids(git, upstream)?);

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
        Ok(Some(Versions {
            old,
            head,
            new,
            old_ids,
            new_ids,
            renamed,
            changed,
        }))
    }

    pub fn answer_files(&self) -> BTreeSet<String> {
        self.old_ids
            .union(&self.new_ids)
            .map(|id| answer_path(id))
            .collect()
    }

    /// What the branch will hold: the new course, with the answers that the learner committed.
    pub fn merged_tree(&self) -> Tree {
        let mut tree = self.new.tree.clone();
        for id in self.old_ids.union(&self.new_ids) {
            let file = answer_path(id);
            let committed = self.head.tree.get(&file);
            if let Some(entry) = committed.filter(|_| committed != self.old.tree.get(&file)) {
                let successor = self.renamed.get(id).map(|new_id| answer_path(new_id));
                let vacant = successor.filter(|path| !self.head.tree.contains_key(path));
                tree.insert(vacant.unwrap_or(file), entry.clone());
            }
        }
        tree
    }
}

/// From the commit and not the catalogue, which a half-updated book may not yield.
fn ids(git: Git, commit: &str) -> Result<BTreeSet<String>> {
    let name = format!("{commit}:{}", starters::PATH);
    let text = git.run(&["cat-file", "blob", &name])?;
    let starters: toml::Table =
        toml::from_str(&text).with_context(|| format!("cannot understand {name}"))?;
    Ok(starters.into_iter().map(|(id, _)| id).collect())
}

fn files_of(id: &str) -> [String; 3] {
    [answer_path(id), solution_path(id), about_path(id)]
}
