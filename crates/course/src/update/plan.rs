//! Decides what becomes of each file that the course changed.
//!
//! The plan follows from the files as they are now. So a plan made halfway through an update is
//! the rest of that update, and respects whatever the learner edited in between.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::versions::Versions;
use crate::catalogue::answer_path;
use crate::files;

/// Where the changed files of the old course and of the new one have been written.
pub struct Exports<'a> {
    pub old: &'a Path,
    pub new: &'a Path,
}

#[derive(Default)]
pub struct Plan {
    /// Answers that follow their exercise to its new name.
    moves: Vec<(String, String)>,
    /// Files that become the new course's, or go if it has none.
    taken: BTreeSet<String>,
    /// Those of them that the learner had edited. None is an answer.
    pub replaced: Vec<String>,
    /// What to tell the learner about each exercise.
    pub notes: BTreeMap<String, String>,
}

impl Plan {
    pub fn make(root: &Path, versions: &Versions, exports: &Exports) -> Result<Plan> {
        let is_edited = |file: &str| {
            let path = root.join(file);
            let is_same = |export: &Path| same_text(&path, &export.join(file));
            path.is_file() && !is_same(exports.old) && !is_same(exports.new)
        };
        let mut plan = Plan {
            taken: versions.changed.iter().cloned().collect(),
            ..Plan::default()
        };
        for id in versions.old_ids.union(&versions.new_ids) {
            let file = answer_path(id);
            if !plan.taken.contains(&file) {
                continue;
            }
            let is_kept = is_edited(&file);
            let (is_old, is_new) = (versions.old_ids.contains(id), versions.new_ids.contains(id));
            let note = match (is_old, is_new, is_kept) {
                (true, true, true) => format!(
                    "its starter changed; your answer is kept (`cargo course reset {id}` gives the new one)"
                ),
                (true, true, false) => {
                    "its starter changed; you had not edited it, so you have the new one".into()
                }
                (false, _, true) => format!("new; {file} was there already and is kept"),
                (false, _, false) => "new".into(),
                (true, false, true) => format!("removed; your answer stays in {file}"),
                (true, false, false) => "removed".into(),
            };
            plan.notes.insert(id.clone(), note);
            if is_kept {
                plan.taken.remove(&file);
            }
        }
        for (old_id, new_id) in &versions.renamed {
            let (from, to) = (answer_path(old_id), answer_path(new_id));
            let mut note = format!("renamed from {old_id}");
            match (is_edited(&from), is_edited(&to)) {
                // Two answers: each stays where it is.
                (true, true) => continue,
                (true, false) => {
                    plan.taken.remove(&to);
                    plan.moves.push((from.clone(), to.clone()));
                }
                (false, _) => {}
            }
            if !same_text(&exports.old.join(&from), &exports.new.join(&to)) {
                note += ", and its starter changed";
            }
            if !plan.taken.contains(&to) {
                note += &format!("; your answer is now {to}");
            }
            plan.notes.remove(old_id);
            plan.notes.insert(new_id.clone(), note);
        }
        plan.replaced = plan
            .taken
            .iter()
            .filter(|file| is_edited(file))
            .cloned()
            .collect();
        for file in versions
            .changed
            .iter()
            .filter(|file| versions.new.tree.contains_key(*file))
        {
            plan.ensure_room(root, file)?;
        }
        Ok(plan)
    }

    /// Files that will be overwritten or removed, and whose bytes git does not have.
    pub fn at_risk<'a>(
        &'a self,
        root: &'a Path,
        exports: &'a Exports,
    ) -> impl Iterator<Item = &'a String> {
        self.taken.iter().filter(|file| {
            let path = root.join(file);
            let is_same = |export: &Path| same_bytes(&path, &export.join(file));
            path.is_file() && !is_same(exports.old) && !is_same(exports.new)
        })
    }

    fn ensure_room(&self, root: &Path, file: &str) -> Result<()> {
        let is_cleared = |path: &Path| {
            self.taken
                .iter()
                .any(|taken| Path::new(taken).starts_with(path) && taken != file)
        };
        let blocks = |path: &&Path| match *path == Path::new(file) {
            true => root.join(path).is_dir() && !is_cleared(path),
            false => root.join(path).is_file() && !self.taken.contains(&*path.to_string_lossy()),
        };
        if let Some(obstacle) = Path::new(file).ancestors().find(blocks) {
            bail!(
                "{} is in the way of the course's {file}: move it",
                obstacle.display()
            );
        }
        Ok(())
    }

    /// Only renames and removes, so each file is whole at every moment and little space is needed.
    pub fn carry_out(&self, root: &Path, new: &Path) -> Result<()> {
        let mut folders = BTreeSet::new();
        let mut put = |from: &Path, file: &str| {
            let to = root.join(file);
            let folder = files::folder_of(&to)?;
            files::create_folder_durably(folder)?;
            folders.insert(folder.to_owned());
            fs::rename(from, &to).with_context(|| format!("cannot write {file}"))
        };
        for (from, to) in &self.moves {
            put(&root.join(from), to)?;
        }
        let (present, gone): (Vec<_>, Vec<_>) =
            self.taken.iter().partition(|file| new.join(file).is_file());
        for file in gone {
            let path = root.join(file);
            if path.is_file() {
                fs::remove_file(&path).with_context(|| format!("cannot remove {file}"))?;
            }
            // This stops at the first folder that is not empty.
            let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        for file in present {
            put(&new.join(file), file)?;
        }
        folders
            .iter()
            .try_for_each(|folder| files::sync_folder(folder))
    }
}

/// An editor that changed only the line endings has not edited a file.
fn same_text(a: &Path, b: &Path) -> bool {
    match (files::read(a), files::read(b)) {
        (Ok(a), Ok(b)) => a == b,
        _ => same_bytes(a, b),
    }
}

fn same_bytes(a: &Path, b: &Path) -> bool {
    matches!((fs::read(a), fs::read(b)), (Ok(a), Ok(b)) if a == b)
}
