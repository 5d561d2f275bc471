//! Someone else's answers, graded by this clone's checks.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use grading::Grader;
use grading::answer::Answer;
use grading::catalogue::{Course, Exercise};
use grading::verdict::{Finding, Step, Verdict};

/// A folder that holds `CHAPTER/NAME.rs`.
pub struct Submission(PathBuf);

impl Submission {
    /// Takes a whole clone, or its exercises folder.
    pub fn open(course: &Course, given: &Path) -> Result<Submission> {
        ensure!(given.is_dir(), "there is no folder {}", given.display());
        let has_answers = |found: &Submission| {
            course
                .exercises
                .iter()
                .any(|exercise| found.file(exercise).is_file())
        };
        let candidates = [given.join("exercises"), given.to_owned()].map(Submission);
        let Some(submission) = candidates.into_iter().find(has_answers) else {
            let example = course
                .exercises
                .first()
                .map_or("CHAPTER/NAME", |first| &first.id);
            bail!(
                "{} holds no answers. Give a clone of the course or its exercises folder, which has files such as {example}.rs",
                given.display()
            );
        };
        Ok(submission)
    }

    pub fn file(&self, exercise: &Exercise) -> PathBuf {
        self.0.join(format!("{}.rs", exercise.id))
    }

    /// Neither reads nor stores a remembered verdict: those are the local answers'.
    pub fn grade(&self, grader: &Grader, exercise: &Exercise) -> Result<Verdict> {
        let file = self.file(exercise);
        let mut verdict = grader.grade(exercise, Answer::read(&file))?;
        if let Finding::Refused(Step::File, lesson) = &mut verdict.finding {
            // The usual advice, to reset, would hit the local answer.
            lesson.hint = format!("Look at {}.", file.display());
        }
        Ok(verdict)
    }
}
