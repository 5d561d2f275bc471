//! Brings verdicts to the open page, through one file among those that mdBook serves.
//!
//! docs/live-book.md describes the file, and book/theme/live.js reads it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::Serialize;

use crate::catalogue::{Course, Exercise};
use crate::starters::Starters;
use crate::verdict::{Lesson, Outcome, Status, Verdict};
use crate::{answer_file, files};

/// Not book.toml's `build-dir`, so that a book built for hosting never holds anyone's progress.
const FOLDER: &str = "target/live-book";
const FILE: &str = "live.json";
const FORMAT: u32 = 1;
/// Tells the preprocessor that a board will keep these pages up to date.
pub(crate) const VARIABLE: &str = "COURSE_LIVE_BOOK";
/// What it then adds to each page. Without it a page never asks for the file.
pub(crate) const MARK: &str = "\n\n<div class=\"live-book\" hidden></div>\n";
/// The page distrusts a file that has missed a few of these.
const BEAT: Duration = Duration::from_secs(1);

/// Adds to an `mdbook` command what makes its pages follow a [`Board`].
pub fn connect(mdbook: &mut Command, root: &Path) {
    mdbook.arg("--dest-dir").arg(root.join(FOLDER));
    mdbook.env(VARIABLE, "1");
}

/// What the open page shows about each exercise, for as long as this value lives.
///
/// Once a second it withdraws the verdicts of files that have changed, puts its file back if
/// mdBook has emptied the folder, and renews the file's date to show that it is still here.
pub struct Board {
    sheet: Arc<Mutex<Sheet>>,
    beat: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Board {
    pub fn new(course: &Course) -> Board {
        let sheet = Arc::new(Mutex::new(Sheet::new(course)));
        let (stop, stopped) = mpsc::channel();
        let shared = Arc::clone(&sheet);
        let thread = thread::spawn(move || {
            while stopped.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
                lock(&shared).publish();
            }
        });
        let beat = Some((stop, thread));
        let board = Board { sheet, beat };
        board.publish();
        board
    }

    /// Call this before the grader reads the file: the next verdict is taken to be about the text
    /// that the file has now.
    pub fn grading(&self, exercise: &Exercise) {
        lock(&self.sheet).change(exercise, |row| {
            row.look();
            row.grading = Some(row.text.clone());
        });
    }

    /// Ends what [`Board::grading`] began. Any other verdict is about an unknown text, and is ignored.
    pub fn set(&self, exercise: &Exercise, verdict: &Verdict) {
        lock(&self.sheet).change(exercise, |row| {
            row.look();
            if let Some(text) = row.grading.take() {
                row.graded = Some((text, verdict.clone()));
            }
        });
    }

    /// Shows the changes now, and not at the next beat.
    pub fn publish(&self) {
        lock(&self.sheet).publish();
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.beat.take() {
            drop(stop);
            let _ = thread.join();
        }
        let _ = fs::remove_file(&lock(&self.sheet).path);
    }
}

fn lock(sheet: &Mutex<Sheet>) -> MutexGuard<'_, Sheet> {
    sheet.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Sheet {
    path: PathBuf,
    rows: Vec<Row>,
    /// The rows have changed since the file was written.
    is_outdated: bool,
}

impl Sheet {
    fn new(course: &Course) -> Sheet {
        let starters = Starters::load(&course.root).ok();
        let rows = course.exercises.iter().map(|exercise| Row {
            id: exercise.id.clone(),
            page: exercise.html_page(),
            file: course.root.join(exercise.file()),
            starter: (starters.as_ref()).and_then(|all| Some(all.of(exercise).ok()?.to_owned())),
            ..Row::default()
        });
        Sheet {
            path: course.root.join(FOLDER).join(FILE),
            rows: rows.collect(),
            is_outdated: true,
        }
    }

    fn change(&mut self, exercise: &Exercise, change: impl FnOnce(&mut Row)) {
        if let Some(row) = self.rows.iter_mut().find(|row| row.id == exercise.id) {
            change(row);
            self.is_outdated = true;
        }
    }

    /// A failure must not stop grading. The next beat tries again, and until one succeeds the file
    /// ages, so the page stops believing it.
    fn publish(&mut self) {
        for row in &mut self.rows {
            if stamp(&row.file) != row.stamp {
                row.look();
                self.is_outdated = true;
            }
        }
        if self.is_outdated || self.renew().is_err() {
            self.is_outdated = self.write().is_err();
        }
    }

    fn renew(&self) -> Result<()> {
        let file = File::options().write(true).open(&self.path)?;
        Ok(file.set_modified(SystemTime::now())?)
    }

    fn write(&self) -> Result<()> {
        let exercises = self.rows.iter().map(Row::shown).collect();
        let json = serde_json::to_string(&Published {
            format: FORMAT,
            exercises,
        })?;
        // Drafted outside the folder: mdBook's build fails if a file vanishes while it empties it.
        let folder = files::folder_of(&self.path)?;
        let draft = folder.with_extension("json");
        fs::create_dir_all(folder)?;
        fs::write(&draft, json)?;
        fs::rename(draft, &self.path)?;
        self.renew()
    }
}

/// An answer's text, unless it cannot be read.
type Text = Option<String>;
/// Changes when the file does, and is cheaper to get than its text.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[derive(Default)]
struct Row {
    id: String,
    page: String,
    file: PathBuf,
    starter: Text,
    /// The file when it was last looked at.
    stamp: Stamp,
    text: Text,
    /// What is being graded.
    grading: Option<Text>,
    /// The last verdict, and what it was about.
    graded: Option<(Text, Verdict)>,
}

impl Row {
    fn look(&mut self) {
        self.stamp = stamp(&self.file);
        self.text = answer_file::text(&self.file);
    }

    fn state(&self) -> State {
        match &self.graded {
            _ if self.grading.is_some() => State::Grading,
            None => State::Waiting,
            Some((text, _)) if *text != self.text => State::Changed,
            Some((text, verdict)) => match verdict.status() {
                Status::Solved => State::Solved,
                Status::Skipped => State::Skipped,
                Status::Unsolved if text.is_some() && *text == self.starter => State::Todo,
                Status::Unsolved => State::Failed,
            },
        }
    }

    fn shown(&self) -> Shown<'_> {
        let verdict = self.graded.as_ref().map(|(_, verdict)| verdict);
        let checks = match verdict {
            Some(Verdict::Checked(checks)) => checks.as_slice(),
            _ => &[],
        };
        let passed = checks.iter().filter(|check| check.1 == Outcome::Passed);
        let failure = verdict.and_then(Verdict::first_failure);
        Shown {
            id: &self.id,
            page: &self.page,
            state: self.state(),
            passed: passed.count(),
            checks: checks.len(),
            failure: failure.map(|(check, lesson)| Failure { check, lesson }),
        }
    }
}

#[derive(Serialize)]
struct Published<'a> {
    format: u32,
    exercises: Vec<Shown<'a>>,
}

#[derive(Serialize)]
struct Shown<'a> {
    id: &'a str,
    page: &'a str,
    state: State,
    passed: usize,
    checks: usize,
    failure: Option<Failure<'a>>,
}

#[derive(Serialize)]
struct Failure<'a> {
    check: &'a str,
    lesson: &'a Lesson,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Waiting,
    Grading,
    Changed,
    Todo,
    Failed,
    Solved,
    Skipped,
}

#[cfg(test)]
mod tests;
