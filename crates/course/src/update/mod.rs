//! Brings in a newer course without ever running a merge in the learner's files.
//!
//! 1. Everything that can fail for want of a network or of space comes first: the fetch, the new
//!    files in a scratch folder, the merge commit, the backup.
//! 2. The journal is written. From here on, any later run completes the update.
//! 3. Files are renamed into place, git's index and the branch follow, and the journal goes.
//!    A file that was saved since its backup is left alone, and the rest is planned again.

mod git;
mod journal;
mod locks;
mod plan;
mod versions;

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use grading::catalogue::answer_path;
use tempfile::TempDir;

use crate::backup::Backup;
use crate::lock::Lock;
use crate::replace::Replaced;
use crate::{disk, progress, stored};
use git::Git;
use journal::Journal;
use locks::Locks;
use plan::{Exports, Plan};
use versions::Versions;

const SCRATCH: &str = ".course/updating";
/// How often an update plans again because of a save.
const ATTEMPTS: usize = 5;
const UNCHANGED: &str = "the course was not updated, and your files are as they were";
const UNFINISHED: &str =
    "the update is not complete. No answer is lost, and the next run will go on with it";

/// Pulls from the branch's upstream, and returns what to tell the learner.
pub fn pull(root: &Path) -> Result<String> {
    let lock = Lock::wait_for(root).context(UNCHANGED)?;
    if let Some(report) = resume(root, &lock)? {
        return Ok(report);
    }
    let git = Git::new(root);
    let journal = fetch(git).context(UNCHANGED)?;
    let report = bring_in(root, journal, &lock);
    let state = if Journal::exists(root) {
        UNFINISHED
    } else {
        UNCHANGED
    };
    Ok(report
        .context(state)?
        .unwrap_or("The course is up to date.\n".to_owned()))
}

/// Completes an update that was interrupted, if there is one, and returns its report.
pub fn complete_interrupted(root: &Path) -> Result<Option<String>> {
    if !Journal::exists(root) && !Locks::any_is_marked(root) {
        return Ok(None);
    }
    resume(root, &Lock::wait_for(root)?)
}

fn resume(root: &Path, lock: &Lock) -> Result<Option<String>> {
    Git::new(root).clear_stale_locks()?;
    let Some(journal) = Journal::open(root, lock)? else {
        return Ok(None);
    };
    let finish = || {
        let branch = journal.branch.trim_start_matches("refs/heads/");
        let is_on_it = Git::new(root).ready_branch()? == journal.branch;
        ensure!(
            is_on_it,
            "it began on another branch: `git switch {branch}`"
        );
        let so_far = journal.report();
        let report = bring_in(root, journal, lock)?;
        if report.is_none() {
            Journal::close(root)?;
        }
        Ok(report.unwrap_or(so_far))
    };
    let report = finish().context(UNFINISHED)?;
    Ok(Some(format!(
        "An update was interrupted, and is now complete.\n{report}"
    )))
}

fn fetch(git: Git) -> Result<Journal> {
    let branch = git.ready_branch()?;
    let tracked = git.run(&["for-each-ref", "--format=%(upstream)", &branch])?;
    ensure!(
        !tracked.is_empty(),
        "your branch has no upstream to pull from. Name one, as in `git branch --set-upstream-to origin/main`"
    );
    git.change(Locks::Refs, &["fetch", "--quiet"], "")?;
    let upstream = git.run(&["rev-parse", "--verify", &tracked])?;
    Ok(Journal {
        branch,
        upstream,
        ..Journal::default()
    })
}

/// Returns the report, or `None` if the branch has the commit already.
fn bring_in(root: &Path, mut journal: Journal, lock: &Lock) -> Result<Option<String>> {
    let git = Git::new(root);
    let Some(versions) = Versions::compare(git, &journal.upstream)? else {
        return Ok(None);
    };
    for _ in 0..ATTEMPTS {
        if attempt(root, &versions, &mut journal, lock)? == Replaced::Done {
            Journal::close(root)?;
            return Ok(Some(journal.report()));
        }
    }
    bail!("something keeps saving the files that it has to replace")
}

fn attempt(
    root: &Path,
    versions: &Versions,
    journal: &mut Journal,
    lock: &Lock,
) -> Result<Replaced> {
    let git = Git::new(root);
    let Versions {
        old,
        head,
        new,
        changed,
        ..
    } = versions;
    let scratch = scratch(root)?;
    let exports = Exports {
        old: &scratch.path().join("old"),
        new: &scratch.path().join("new"),
    };
    let old_files = changed.iter().filter(|file| old.tree.contains_key(*file));
    let new_files = changed.iter().filter(|file| new.tree.contains_key(*file));
    git.export(&old.commit, old_files, exports.old)?;
    git.export(&new.commit, new_files.clone(), exports.new)?;
    for file in new_files {
        let opened = File::options().append(true).open(exports.new.join(file));
        opened
            .and_then(|opened| opened.sync_all())
            .with_context(|| format!("cannot write {file}"))?;
    }
    let merged = versions.merged_tree();
    let commit = match *head == old.commit {
        true => new.commit.clone(),
        false => git.merge([head, &new.commit], &merged, changed, scratch.path())?,
    };

    let plan = Plan::make(root, versions, &exports)?;
    let backup = Backup::next(root, "update", lock)?;
    back_up(root, versions, &plan, &exports, &backup).inspect_err(|_| backup.abandon())?;
    for file in &plan.replaced {
        let fate = if new.tree.contains_key(file) {
            "changed"
        } else {
            "removed"
        };
        let note = format!(
            "the course {fate} it; your edited copy is {}/{file}",
            backup.folder
        );
        journal.notes.insert(file.clone(), note);
    }
    journal.notes.extend(plan.notes.clone());
    for id in &plan.two_answers {
        let (file, folder) = (answer_path(id), &backup.folder);
        let note = format!(
            "you have two answers; the one here is kept, and upstream's is {folder}/upstream/{file}"
        );
        journal.notes.insert(id.clone(), note);
    }
    journal.backups.push(backup.folder);
    stored::save(root, journal, lock)?;

    if plan.carry_out(root, exports.new)? == Replaced::SavedMeanwhile {
        return Ok(Replaced::SavedMeanwhile);
    }
    progress::rename(root, &versions.renamed, lock)?;
    git.stage(&merged, changed.iter())?;
    let message = "cargo course update";
    git.change(
        Locks::Refs,
        &["update-ref", "-m", message, &journal.branch, &commit, head],
        "",
    )?;
    Ok(Replaced::Done)
}

fn scratch(root: &Path) -> Result<TempDir> {
    let folder = root.join(SCRATCH);
    // What a killed update left. Its git may still be writing there, hence a new folder each time.
    let _ = fs::remove_dir_all(&folder);
    disk::create_folder_durably(&folder)?;
    TempDir::new_in(&folder).with_context(|| format!("cannot write in {SCRATCH}"))
}

/// Every answer, and whatever else the update will overwrite in the files or in git's index.
fn back_up(
    root: &Path,
    versions: &Versions,
    plan: &Plan,
    exports: &Exports,
    backup: &Backup,
) -> Result<()> {
    let git = Git::new(root);
    let index = git.index()?;
    for file in &versions.changed {
        let staged = index.get(file);
        if staged.is_some()
            && staged != versions.committed.get(file)
            && staged != versions.new.tree.get(file)
        {
            backup.add_content(&format!("staged/{file}"), &*git.file(":0", file)?)?;
        }
    }
    for file in plan.two_answers.iter().map(|id| answer_path(id)) {
        backup.add_content(
            &format!("upstream/{file}"),
            File::open(exports.new.join(&file))?,
        )?;
    }
    for file in versions.answer_files() {
        backup.add(&file)?;
    }
    for (file, bytes) in plan.at_risk(exports) {
        backup.add_content(file, bytes)?;
    }
    Ok(())
}
