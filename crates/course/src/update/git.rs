//! The git commands that an update is made of.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail, ensure};

use super::locks::Locks;

const LINES_SHOWN: usize = 5;

/// Each file's path, with its mode and object id as in `100644 5716ca59…`.
pub type Tree = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub struct Git<'a> {
    root: &'a Path,
    /// An index of our own, in place of the clone's.
    index: Option<&'a Path>,
}

impl<'a> Git<'a> {
    pub fn new(root: &'a Path) -> Git<'a> {
        Git { root, index: None }
    }

    /// Runs git and returns what it printed. If it fails, its own message is the error.
    fn bytes(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>> {
        // A file and not a pipe, so that neither side can wait for the other.
        let mut stdin = tempfile::tempfile().context("cannot make a temporary file")?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        printed(arguments[0], self.output(arguments, stdin)?)
    }

    /// Runs a command that takes `locks`, in a way that lets them be cleared if it is killed.
    pub fn change(&self, locks: Locks, arguments: &[&str], input: &str) -> Result<()> {
        let output = self.output(arguments, locks.mark(self.root, input)?)?;
        match output.status.code() {
            Some(_) => locks.unmark(self.root)?,
            None => self.clear_stale_locks()?,
        }
        printed(arguments[0], output).map(drop)
    }

    pub fn clear_stale_locks(&self) -> Result<()> {
        let locate = |name: &str| {
            Ok(self
                .root
                .join(self.run(&["rev-parse", "--git-path", name])?))
        };
        Locks::clear_stale(self.root, locate)
    }

    fn output(&self, arguments: &[&str], stdin: File) -> Result<Output> {
        Command::new("git")
            .current_dir(self.root)
            .args(["-c", "core.fsync=all"])
            // Its housekeeping takes locks of its own, and goes on in the background.
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0"])
            // For the merge commit: a learner need not have told git their name.
            .args([
                "-c",
                "user.name=cargo course",
                "-c",
                "user.email=course@localhost",
            ])
            .args(arguments)
            .envs(self.index.map(|index| ("GIT_INDEX_FILE", index)))
            .stdin(stdin)
            .output()
            .context("cannot start git; is it installed?")
    }

    /// A file of a commit, or with `:0` as the commit, of the index.
    pub fn file(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        self.bytes(&["cat-file", "blob", &format!("{commit}:{path}")], "")
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.bytes(arguments, "")?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    /// The full name of the current branch, if the clone is in a state to be updated.
    pub fn ready_branch(&self) -> Result<String> {
        // Asking git would find a repository further up, which is not the course's.
        ensure!(
            self.root.join(".git").exists(),
            "this folder is not a git clone, so there is nowhere to pull from. Clone the course \
             afresh, and copy your answers into its exercises folder"
        );
        let folder = PathBuf::from(self.run(&["rev-parse", "--git-dir"])?);
        for (marker, problem) in [
            ("MERGE_HEAD", "a git merge is under way: finish or abort it"),
            (
                "CHERRY_PICK_HEAD",
                "a git cherry-pick is under way: finish or abort it",
            ),
            (
                "REVERT_HEAD",
                "a git revert is under way: finish or abort it",
            ),
            (
                "rebase-merge",
                "a git rebase is under way: finish or abort it",
            ),
            (
                "rebase-apply",
                "a git rebase is under way: finish or abort it",
            ),
            (
                "index.lock",
                "git is at work here, or was killed and left this file to delete",
            ),
        ] {
            let path = folder.join(marker);
            ensure!(
                !self.root.join(&path).exists(),
                "{problem} ({})",
                path.display()
            );
        }
        let conflicts = self.run(&["ls-files", "--unmerged"])?;
        ensure!(
            conflicts.is_empty(),
            "`git status` shows conflicts: resolve them first"
        );
        self.run(&["symbolic-ref", "--quiet", "HEAD"])
            .context("no branch is checked out: `git switch` to one")
    }

    pub fn tree(&self, commit: &str) -> Result<Tree> {
        Ok(entries(&self.run(&["ls-tree", "-rz", commit])?, 2))
    }

    /// What is staged.
    pub fn index(&self) -> Result<Tree> {
        Ok(entries(&self.run(&["ls-files", "-sz"])?, 1))
    }

    /// From old paths to new ones.
    pub fn renames(&self, from: &str, to: &str) -> Result<BTreeMap<String, String>> {
        let options = [
            "diff-tree",
            "-r",
            "-z",
            "-M",
            "--name-status",
            "--diff-filter=R",
            from,
            to,
        ];
        let listing = self.run(&options)?;
        let fields = Vec::from_iter(listing.split('\0'));
        let pairs = fields
            .chunks_exact(3)
            .map(|row| (row[1].into(), row[2].into()));
        Ok(pairs.collect())
    }

    /// Gives these paths in the index their entries in `tree`, or removes those that have none.
    pub fn stage<'p>(&self, tree: &Tree, paths: impl Iterator<Item = &'p String>) -> Result<()> {
        let (present, absent): (Vec<_>, Vec<_>) = paths.partition(|path| tree.contains_key(*path));
        let removals = String::from_iter(absent.iter().map(|path| format!("{path}\0")));
        let lines = present
            .iter()
            .map(|path| format!("{}\t{path}\0", tree[*path]));
        let update = |arguments: &[&str], input: &str| match self.index {
            Some(_) => self.bytes(arguments, input).map(drop),
            None => self.change(Locks::Index, arguments, input),
        };
        update(
            &["update-index", "-z", "--force-remove", "--stdin"],
            &removals,
        )?;
        update(
            &["update-index", "-z", "--index-info"],
            &String::from_iter(lines),
        )
    }

    /// Writes files of a commit into `folder`, with the line endings that the clone uses.
    pub fn export<'p>(
        &self,
        commit: &str,
        paths: impl Iterator<Item = &'p String>,
        folder: &Path,
    ) -> Result<()> {
        let index = folder.with_extension("index");
        let aside = Git {
            index: Some(&index),
            ..*self
        };
        aside.run(&["read-tree", commit])?;
        let paths = String::from_iter(paths.map(|path| format!("{path}\0")));
        let prefix = format!("--prefix={}/", folder.strip_prefix(self.root)?.display());
        // Git does not give the reason.
        aside
            .bytes(&["checkout-index", &prefix, "-z", "--stdin"], &paths)
            .context("cannot unpack the course (is the disk full?)")?;
        Ok(())
    }

    /// Makes a commit that is `ours` with `paths` as they are in `tree`. No branch moves.
    pub fn merge(
        &self,
        [ours, theirs]: [&str; 2],
        tree: &Tree,
        paths: &[String],
        scratch: &Path,
    ) -> Result<String> {
        let index = scratch.join("merge.index");
        let aside = Git {
            index: Some(&index),
            ..*self
        };
        aside.run(&["read-tree", ours])?;
        aside.stage(tree, paths.iter())?;
        let id = aside.run(&["write-tree"])?;
        self.run(&[
            "commit-tree",
            "-p",
            ours,
            "-p",
            theirs,
            "-m",
            "Update the course",
            &id,
        ])
    }
}

fn printed(
    command: &str,
    Output {
        status,
        stdout,
        stderr,
    }: Output,
) -> Result<Vec<u8>> {
    let complaint = String::from_utf8_lossy(&stderr);
    // Git may repeat itself for each of a thousand files.
    let complaint = Vec::from_iter(complaint.lines().take(LINES_SHOWN)).join("\n");
    match (status.success(), complaint.trim()) {
        (true, _) => Ok(stdout),
        (false, "") => bail!("`git {command}` failed ({status})"),
        (false, complaint) => bail!("`git {command}` failed: {complaint}"),
    }
}

/// Reads `MODE … ID …<tab>PATH` records.
fn entries(listing: &str, id_column: usize) -> Tree {
    let entry = |record: &str| {
        let (about, path) = record.split_once('\t')?;
        let (mode, id) = (about.split(' ').next()?, about.split(' ').nth(id_column)?);
        Some((path.to_owned(), format!("{mode} {id}")))
    };
    listing.split('\0').filter_map(entry).collect()
}
