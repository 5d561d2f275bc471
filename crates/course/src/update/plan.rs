//! Decides what becomes of each file that changed upstream.
//!
//! The plan follows from the files as they are now. So a plan made halfway through an update is
//! the rest of that update, and respects whatever the learner edited in between.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use grading::catalogue::answer_path;
use grading::files;

use super::versions::{Versions, is_text};
use crate::disk;
use crate::replace::{self, Content, Replaced};

/// Where the changed files of the old commit and of the new one have been written.
pub struct Exports<'a> {
    pub old: &'a Path,
    pub new: &'a Path,
}

#[derive(Default)]
pub struct Plan {
    /// What each changed file held when the plan was made.
    seen: BTreeMap<String, Content>,
    /// Answers that follow their exercise to its new name.
    moves: Vec<(String, String)>,
    /// Files that become the new commit's, or go if it has none.
    taken: BTreeSet<String>,
    /// Those of them that the learner had edited. None is an answer.
    pub replaced: Vec<String>,
    /// Exercises for which the learner has one answer here and another upstream.
    pub two_answers: Vec<String>,
    /// What to tell the learner about each exercise.
    pub notes: BTreeMap<String, String>,
}

impl Plan {
    pub fn make(root: &Path, versions: &Versions, exports: &Exports) -> Result<Plan> {
        let mut plan = Plan::default();
        for file in &versions.changed {
            plan.seen
                .insert(file.clone(), replace::content(&root.join(file))?);
            plan.taken.insert(file.clone());
        }
        for id in versions.ids() {
            plan.decide_answer(id, versions, exports);
        }
        for (old_id, new_id) in &versions.renamed {
            plan.decide_rename([old_id, new_id], versions, exports);
        }
        let answers = versions.answer_files();
        let is_edited = |file: &&String| {
            let is_as_in = |export| plan.reads_as(file, export);
            plan.bytes(file).is_some() && !is_as_in(exports.old) && !is_as_in(exports.new)
        };
        plan.replaced = plan
            .taken
            .difference(&answers)
            .filter(is_edited)
            .cloned()
            .collect();
        plan.two_answers = Vec::from_iter(versions.answered_upstream.iter().cloned());
        plan.two_answers
            .retain(|id| !plan.taken.contains(&answer_path(id)));
        for file in &versions.changed {
            if versions.new.tree.contains_key(file) {
                plan.ensure_room(root, file)?;
            }
        }
        Ok(plan)
    }

    fn bytes(&self, file: &str) -> Option<&[u8]> {
        self.seen.get(file)?.as_deref()
    }

    /// An editor that changed only the line endings has not edited a file.
    fn reads_as(&self, file: &str, export: &Path) -> bool {
        let (Some(bytes), Ok(other)) = (self.bytes(file), fs::read(export.join(file))) else {
            return false;
        };
        bytes == other
            || str::from_utf8(&other).is_ok_and(|it| is_text(bytes, &files::normalise(it)))
    }

    /// Whether the exercise's file holds work that upstream's does not. That an earlier commit has
    /// the same text says nothing: the learner may have made that commit.
    fn is_own_work(&self, id: &str, versions: &Versions, exports: &Exports) -> bool {
        let file = answer_path(id);
        self.bytes(&file)
            .is_some_and(|bytes| !versions.is_starter(id, bytes))
            && !self.reads_as(&file, exports.new)
    }

    fn decide_answer(&mut self, id: &str, versions: &Versions, exports: &Exports) {
        let file = answer_path(id);
        if !self.taken.contains(&file) {
            return;
        }
        let is_kept = self.is_own_work(id, versions, exports);
        if is_kept {
            self.taken.remove(&file);
        }
        let note = match (
            versions.old.starters.get(id),
            versions.new.starters.get(id),
            is_kept,
        ) {
            _ if versions.answered_upstream.contains(id) => {
                "you have the answer that was committed upstream".into()
            }
            (Some(old), Some(new), true) if old == new => {
                "it was reset upstream; your answer is kept".into()
            }
            (Some(old), Some(new), false) if old == new => "it is the starter, as upstream".into(),
            (Some(_), Some(_), true) => format!(
                "its starter changed; your answer is kept (`cargo course reset {id}` gives the new one)"
            ),
            (Some(_), Some(_), false) => {
                "its starter changed; you had not edited it, so you have the new one".into()
            }
            (None, _, true) => format!("new; {file} was there already and is kept"),
            (None, _, false) => "new".into(),
            (_, None, true) => format!("removed; your answer stays in {file}"),
            (_, None, false) => "removed".into(),
        };
        self.notes.insert(id.to_owned(), note);
    }

    fn decide_rename(
        &mut self,
        [old_id, new_id]: [&String; 2],
        versions: &Versions,
        exports: &Exports,
    ) {
        let (from, to) = (answer_path(old_id), answer_path(new_id));
        match [old_id, new_id].map(|id| self.is_own_work(id, versions, exports)) {
            // Two answers: each stays where it is.
            [true, true] => return,
            [true, false] if versions.answered_upstream.contains(new_id) => return,
            [true, false] => {
                self.taken.remove(&to);
                self.moves.push((from, to.clone()));
            }
            [false, _] => {}
        }
        let mut note = format!("renamed from {old_id}");
        if versions.old.starters.get(old_id) != versions.new.starters.get(new_id) {
            note += ", and its starter changed";
        }
        if !self.taken.contains(&to) || versions.answered_upstream.contains(new_id) {
            note += &format!("; your answer is now {to}");
        }
        self.notes.remove(old_id);
        self.notes.insert(new_id.clone(), note);
    }

    /// Files that will be overwritten or removed, with their bytes, unless git has those.
    pub fn at_risk<'a>(
        &'a self,
        exports: &'a Exports,
    ) -> impl Iterator<Item = (&'a String, &'a [u8])> {
        self.taken.iter().filter_map(|file| {
            let bytes = self.bytes(file)?;
            let is_in = |export: &Path| fs::read(export.join(file)).is_ok_and(|it| it == bytes);
            (!is_in(exports.old) && !is_in(exports.new)).then_some((file, bytes))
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

    /// Only renames and removes, so no file is ever half written and little space is needed. It
    /// stops at a file that has been saved since the plan was made.
    pub fn carry_out(&self, root: &Path, new: &Path) -> Result<Replaced> {
        let (present, gone): (Vec<_>, Vec<_>) =
            self.taken.iter().partition(|file| new.join(file).is_file());
        let steps = (self
            .moves
            .iter()
            .map(|(from, to)| (to, Some(root.join(from)))))
        .chain(gone.into_iter().map(|file| (file, None)))
        .chain(present.into_iter().map(|file| (file, Some(new.join(file)))));
        let mut folders = BTreeSet::new();
        for (file, source) in steps {
            let path = root.join(file);
            if source.is_some() {
                let folder = files::folder_of(&path)?;
                disk::create_folder_durably(folder)?;
                folders.insert(folder.to_owned());
            }
            let expected = self.seen.get(file).unwrap_or(&None);
            if replace::if_unchanged(&path, expected, source.as_deref())? != Replaced::Done {
                return Ok(Replaced::SavedMeanwhile);
            }
            if source.is_none() {
                // This stops at the first folder that is not empty.
                let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
            }
        }
        folders
            .iter()
            .try_for_each(|folder| disk::sync_folder(folder))?;
        Ok(Replaced::Done)
    }
}
