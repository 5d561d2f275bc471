//! From the text of an answer to its verdict.

mod cache;
mod checks;
mod diagnostic;
mod imports;
mod libraries;
pub(crate) mod process;
mod submission;
mod toolchain;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::catalogue::Exercise;
use crate::verdict::{Lesson, Step, Verdict};
use crate::{answer_file, files};
use cache::Entry;
pub use diagnostic::Diagnostic;
pub(crate) use submission::Submission;
pub use toolchain::{Compiled, Toolchain};

/// A file for the compiler: its path relative to the root, and its text.
type Source = (String, String);

const ERRORS_SHOWN: usize = 3;
/// Few, because a runaway answer takes its limit of memory in each.
const MOST_CHECKS_AT_ONCE: usize = 2;

pub struct Grader<'a> {
    pub root: &'a Path,
    pub toolchain: &'a Toolchain,
}

/// An answer joined to its checks, or the verdict that it got on the way there.
pub enum Prepared {
    Program { path: PathBuf, stage: TempDir },
    Decided(Verdict),
}

impl Prepared {
    /// Runs the checks afresh.
    pub fn verdict(&self) -> Result<Verdict> {
        self.verdict_with(1)
    }

    fn verdict_with(&self, checks_at_once: usize) -> Result<Verdict> {
        match self {
            Prepared::Program { path, stage } => {
                checks::run_all(path, stage.path(), checks_at_once)
            }
            Prepared::Decided(verdict) => Ok(verdict.clone()),
        }
    }
}

impl Grader<'_> {
    /// Grades the learner's file. The verdict is remembered until the file, its checks or a
    /// library changes.
    pub fn grade_file(&self, exercise: &Exercise) -> Result<Verdict> {
        self.grade_file_with(1, exercise)
    }

    /// The same, sooner, when no other exercise is being graded.
    pub fn grade_file_alone(&self, exercise: &Exercise) -> Result<Verdict> {
        self.grade_file_with(MOST_CHECKS_AT_ONCE, exercise)
    }

    fn grade_file_with(&self, checks_at_once: usize, exercise: &Exercise) -> Result<Verdict> {
        let answer = match answer_file::read(&self.root.join(exercise.file()), &exercise.id) {
            Ok(answer) => answer,
            Err(lesson) => {
                return Ok(skip(exercise).unwrap_or(Verdict::Refused(Step::File, *lesson)));
            }
        };
        if let Some(verdict) = self.screen(exercise, &answer) {
            return Ok(verdict);
        }
        let sources = self.sources(exercise, &answer)?;
        let entry = Entry::new(self.toolchain, &exercise.id, &sources);
        if let Some(verdict) = entry.load() {
            return Ok(verdict);
        }
        let verdict = self
            .compile(exercise, &sources)?
            .verdict_with(checks_at_once)?;
        entry.store(&verdict)?;
        Ok(verdict)
    }

    /// Builds any text as if it were the learner's file, which is not touched.
    pub fn prepare(&self, exercise: &Exercise, answer: &str) -> Result<Prepared> {
        match self.screen(exercise, answer) {
            Some(verdict) => Ok(Prepared::Decided(verdict)),
            None => self.compile(exercise, &self.sources(exercise, answer)?),
        }
    }

    /// The verdict, where it needs no compiler.
    fn screen(&self, exercise: &Exercise, answer: &str) -> Option<Verdict> {
        skip(exercise).or_else(|| {
            let crates = self.toolchain.crate_names();
            let lesson = imports::check(answer, &crates, &exercise.about.given).err()?;
            Some(Verdict::Refused(Step::Imports, *lesson))
        })
    }

    /// The answer, its checks, and the modules that the chapter's checks share.
    fn sources(&self, exercise: &Exercise, answer: &str) -> Result<Vec<Source>> {
        let folder = format!("exercises/{}/checks", exercise.chapter());
        let names = files::names_in(&self.root.join(&folder))?;
        let is_shared = |stem| !names.contains(&format!("{stem}.toml"));
        let shared = names
            .iter()
            .filter(|name| name.strip_suffix(".rs").is_some_and(is_shared))
            .map(|name| format!("{folder}/{name}"));
        let mut sources = vec![(exercise.file(), answer.to_owned())];
        for path in shared.chain([exercise.checks()]) {
            let text = files::read(&self.root.join(&path))?;
            sources.push((path, text));
        }
        Ok(sources)
    }

    /// Works on copies, so that a save during grading cannot mix two versions.
    fn compile(&self, exercise: &Exercise, sources: &[Source]) -> Result<Prepared> {
        let stage = self.toolchain.stage()?;
        for (path, text) in sources {
            files::write(&stage.path().join(path), text)?;
        }
        let main = exercise.checks();
        Ok(match self.toolchain.compile(stage.path(), &main, &stage)? {
            Compiled::Program(path) => Prepared::Program { path, stage },
            Compiled::Errors(errors) => {
                let lesson = explain(errors, &exercise.file());
                Prepared::Decided(Verdict::Refused(Step::Compile, lesson))
            }
        })
    }
}

fn skip(exercise: &Exercise) -> Option<Verdict> {
    let system = exercise.about.needs.filter(|needs| !needs.is_this_one())?;
    Some(Verdict::Skipped(format!("it runs only on {system:?}")))
}

fn explain(errors: Vec<Diagnostic>, file: &str) -> Lesson {
    let (in_answer, elsewhere): (Vec<_>, Vec<_>) =
        errors.into_iter().partition(|error| error.points_at(file));
    // Errors in the checks are mostly echoes of those in the answer.
    let (errors, hint) = if !in_answer.is_empty() {
        (in_answer, "Start with rustc's first error.")
    } else if elsewhere.iter().any(Diagnostic::has_place) {
        let hint = "The checks cannot call your code. Does it keep the starter's public names and signatures?";
        (elsewhere, hint)
    } else {
        (elsewhere, "rustc's message says what stopped it.")
    };
    let shown = errors.iter().take(ERRORS_SHOWN);
    Lesson {
        output: shown.map(|error| error.rendered.as_str()).collect(),
        certain: errors.iter().all(Diagnostic::has_place),
        ..Lesson::new("it compiles", &errors[0].message, hint)
    }
}
