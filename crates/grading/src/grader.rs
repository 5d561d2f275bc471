//! From an answer to its verdict.

use std::path::PathBuf;
use std::{fs, mem};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::answer::Answer;
use crate::cache::Entry;
use crate::catalogue::{Exercise, Implementation};
use crate::checks::Checks;
use crate::compile_lesson::explain;
use crate::files;
use crate::kit::Kit;
use crate::process::Stop;
use crate::source::Source;
use crate::starters::Starters;
use crate::toolchain::{Compiled, Toolchain};
use crate::verdict::{Check, Finding, Lesson, Outcome, Step, Verdict};
use crate::written_tests::WrittenTests;

/// A file for the compiler: its path relative to the root, and its text.
type File = (String, String);

const LINE_TABLES: &[&str] = &["-Cdebuginfo=line-tables-only", "-Cstrip=none"];
/// Few, because a runaway answer takes its limit of memory in each.
const MOST_CHECKS_AT_ONCE: usize = 2;

pub struct Grader<'a> {
    toolchain: &'a Toolchain,
    stop: Stop,
    checks_at_once: usize,
    ends_at_first_failure: bool,
    deferred_starters: Option<&'a Starters>,
}

/// An answer joined to its checks, or what was found on the way there.
pub enum Prepared {
    Program(Program),
    Decided(Finding),
}

pub struct Program {
    path: PathBuf,
    stage: TempDir,
    answer_file: String,
    real_clock: Option<&'static str>,
    implementations: Vec<Implementation>,
}

impl<'a> Grader<'a> {
    /// For grading several answers side by side.
    pub fn new(toolchain: &'a Toolchain) -> Grader<'a> {
        Grader {
            toolchain,
            stop: Stop::default(),
            checks_at_once: 1,
            ends_at_first_failure: false,
            deferred_starters: None,
        }
    }

    /// For one answer that has the machine to itself, until `stop` is asked.
    pub fn alone(toolchain: &'a Toolchain, stop: Stop) -> Grader<'a> {
        Grader {
            stop,
            checks_at_once: MOST_CHECKS_AT_ONCE,
            ..Grader::new(toolchain)
        }
    }

    /// For a caller that [`run`](Self::run)s many wrong answers, and reads only their first lessons.
    pub fn until_first_failure(toolchain: &'a Toolchain) -> Grader<'a> {
        Grader {
            ends_at_first_failure: true,
            ..Grader::new(toolchain)
        }
    }

    /// For exercises that nobody has asked for by name: an untouched starter gets no kit built.
    pub fn in_passing(self, starters: &'a Starters) -> Grader<'a> {
        Grader {
            deferred_starters: Some(starters),
            ..self
        }
    }

    /// For a command that names exercises with these words, or with none means all of them.
    pub fn for_words(toolchain: &'a Toolchain, words: &[String], all: &'a Starters) -> Grader<'a> {
        match words {
            [] => Grader::new(toolchain).in_passing(all),
            _ => Grader::new(toolchain),
        }
    }

    /// The verdict, if it can be given without the exercise's kit.
    fn without_kit(&self, exercise: &Exercise, answer: &Answer) -> Option<Verdict> {
        let is_deferred = exercise.about.kit != Kit::BASE
            && (self.deferred_starters).is_some_and(|all| all.is_starter(exercise, answer));
        let deferral = || {
            let id = &exercise.id;
            let hint = format!("`cargo test -p exercises {id}` builds its crates and checks it.");
            let lesson = Lesson::new("your answer", "the untouched starter", hint);
            Finding::Refused(Step::Start, lesson.into())
        };
        let finding = skip(exercise).or_else(|| is_deferred.then(deferral))?;
        let answer = answer.clone();
        Some(Verdict { answer, finding })
    }

    /// Reads the learner's file, and [`recall_or_grade`](Self::recall_or_grade)s it.
    pub fn grade_file(&self, exercise: &Exercise) -> Result<Verdict> {
        let answer = Answer::read(&self.toolchain.root().join(exercise.file()));
        self.recall_or_grade(exercise, answer)
    }

    /// An exercise's last verdict is remembered until the answer, its checks or a library changes.
    pub fn recall_or_grade(&self, exercise: &Exercise, answer: Answer) -> Result<Verdict> {
        if let Some(verdict) = self.without_kit(exercise, &answer) {
            return Ok(verdict);
        }
        let entry = self.cache_entry(exercise, &answer)?;
        if let Some(finding) = entry.load() {
            return Ok(Verdict { answer, finding });
        }
        let verdict = self.grade_with_kit(exercise, answer)?;
        entry.store(&verdict.finding);
        Ok(verdict)
    }

    fn cache_entry(&self, exercise: &Exercise, answer: &Answer) -> Result<Entry> {
        let libraries = self.toolchain.libraries(&exercise.about.kit, &self.stop)?;
        let files = (answer.text(), self.files_of_checks(exercise)?);
        let inputs = (self.toolchain.fingerprint(&libraries), files);
        Ok(Entry::new(self.toolchain, exercise, inputs))
    }

    /// Adds the learner's line and a timeline to the first lesson. That takes a second compile, with
    /// line tables, so it is a step of its own for a lesson that is on show. It changes no outcome.
    pub fn trace(&self, exercise: &Exercise, mut verdict: Verdict) -> Result<Verdict> {
        let (Some(text), Finding::Checked(checks)) = (verdict.answer.text(), &mut verdict.finding)
        else {
            return Ok(verdict);
        };
        let failed = checks
            .iter_mut()
            .find(|it| matches!(it.outcome, Outcome::Failed(_)));
        let Some(Check {
            name,
            outcome: Outcome::Failed(lesson),
            ..
        }) = failed
        else {
            return Ok(verdict);
        };
        if !mem::take(&mut lesson.awaits_trace) {
            return Ok(verdict);
        }
        if let Prepared::Program(program) = self.build(exercise, text, LINE_TABLES)? {
            let checks = Checks {
                traced: Some(text),
                ..self.checks(&program)
            };
            // Where chance took another turn, the trace would be of another run than the lesson.
            if let Outcome::Failed(again) = checks.run_one(name)?.outcome
                && (&again.scene, &again.got) == (&lesson.scene, &lesson.got)
            {
                lesson.trace = again.trace;
            }
        }
        self.cache_entry(exercise, &verdict.answer)?
            .replace(&verdict.finding);
        Ok(verdict)
    }

    pub fn grade(&self, exercise: &Exercise, answer: Answer) -> Result<Verdict> {
        match self.without_kit(exercise, &answer) {
            Some(verdict) => Ok(verdict),
            None => self.grade_with_kit(exercise, answer),
        }
    }

    fn grade_with_kit(&self, exercise: &Exercise, answer: Answer) -> Result<Verdict> {
        let finding = self.judge(exercise, &answer);
        let finding = finding.with_context(|| format!("cannot grade {}", exercise.id))?;
        Ok(Verdict { answer, finding })
    }

    fn judge(&self, exercise: &Exercise, answer: &Answer) -> Result<Finding> {
        let text = match answer {
            Answer::Text(text) => text,
            Answer::Unread(reason) => bail!("{reason}"),
            Answer::Unfit(flaw) => {
                return Ok(Finding::Refused(
                    Step::File,
                    flaw.lesson(&exercise.id).into(),
                ));
            }
        };
        let prepared = self.prepare(exercise, text)?;
        let finding = self.run(&prepared)?;
        if !finding.is_certain() {
            self.rule_out_other_causes(exercise)?;
        }
        Ok(finding)
    }

    /// A control experiment: where the reference solution fails too, the answer is not to blame.
    /// It needs no list of the ways in which a machine or a clone can be broken.
    fn rule_out_other_causes(&self, exercise: &Exercise) -> Result<()> {
        self.toolchain.ensure_room()?;
        let solution = exercise.solution();
        let text = files::read(&self.toolchain.root().join(&solution))?;
        match self.run(&self.prepare(exercise, &text)?)?.first_failure() {
            None => Ok(()),
            Some((step, Lesson { got, output, .. })) => bail!(
                "{solution} fails too, so the fault is in this machine or this copy of the course, \
                 not in your answer. At `{step}`: {got}\n{}",
                output.trim_end()
            ),
        }
    }

    /// Builds any text as if it were the learner's file, which is not touched. It works on copies,
    /// so that a save during grading cannot mix two versions.
    pub fn prepare(&self, exercise: &Exercise, answer: &str) -> Result<Prepared> {
        self.build(exercise, answer, &[])
    }

    fn build(&self, exercise: &Exercise, answer: &str, options: &[&str]) -> Result<Prepared> {
        if let Some(skipped) = skip(exercise) {
            return Ok(Prepared::Decided(skipped));
        }
        let kit = &exercise.about.kit;
        let libraries = self.toolchain.libraries(kit, &self.stop)?;
        let (crates, given) = (libraries.crate_names(), &exercise.about.given);
        for name in given.iter().filter_map(|part| part.split("::").next()) {
            ensure!(
                crates.contains(&name),
                "{} lacks `{name}`",
                kit.manifest_path()
            );
        }
        let (source, kind): (_, &[&str]) = match exercise.is_written_tests() {
            true => (Source::with_tests(answer), &["--test"]),
            false => (Source::parse(answer), &[]),
        };
        if let Some(mut lesson) = source.refusal(&crates, &exercise.about) {
            lesson.certain = true;
            return Ok(Prepared::Decided(Finding::Refused(
                Step::Imports,
                lesson.into(),
            )));
        }

        let (stage, answer_file) = (self.toolchain.stage()?, exercise.file());
        let real_clock = source.real_clock();
        let checks = self.files_of_checks(exercise)?;
        for (file, text) in checks
            .into_iter()
            .chain([(answer_file.clone(), source.text)])
        {
            let path = stage.path().join(file);
            fs::create_dir_all(files::folder_of(&path)?)
                .and_then(|()| fs::write(&path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let main = exercise.checks();
        Ok(
            match self.toolchain.compile(
                kit,
                stage.path(),
                &[&[&*main], kind, options].concat(),
                &stage,
                &self.stop,
            )? {
                Compiled::Program(path) => Prepared::Program(Program {
                    path,
                    stage,
                    answer_file,
                    real_clock,
                    implementations: exercise.about.implementations.clone(),
                }),
                Compiled::Errors(errors) => {
                    let lesson = explain(errors, exercise);
                    Prepared::Decided(Finding::Refused(Step::Compile, lesson.into()))
                }
            },
        )
    }

    /// Runs the checks afresh, and does not ask who is to blame for a failure.
    pub fn run(&self, prepared: &Prepared) -> Result<Finding> {
        self.run_with_seed(prepared, 0)
    }

    /// A learner's generated scenarios are those of the seed 0.
    pub fn run_with_seed(&self, prepared: &Prepared, seed: usize) -> Result<Finding> {
        match prepared {
            Prepared::Decided(finding) => Ok(finding.clone()),
            Prepared::Program(program) if !program.implementations.is_empty() => WrittenTests {
                program: &program.path,
                stage: program.stage.path(),
                stop: &self.stop,
            }
            .run_on(&program.implementations, self.checks_at_once),
            Prepared::Program(program) => Checks {
                seed,
                ..self.checks(program)
            }
            .run_all(self.checks_at_once),
        }
    }

    fn checks<'b>(&'b self, program: &'b Program) -> Checks<'b> {
        Checks {
            program: &program.path,
            stage: program.stage.path(),
            answer_file: &program.answer_file,
            real_clock: program.real_clock,
            seed: 0,
            ends_at_first_failure: self.ends_at_first_failure,
            traced: None,
            stop: &self.stop,
        }
    }

    /// An exercise's checks, and the modules that the chapter's checks share.
    fn files_of_checks(&self, exercise: &Exercise) -> Result<Vec<File>> {
        let root = self.toolchain.root();
        let folder = format!("exercises/{}/checks", exercise.chapter());
        let names = files::names_in(&root.join(&folder))?;
        let is_shared = |stem| !names.contains(&format!("{stem}.toml"));
        let shared = names
            .iter()
            .filter(|name| name.strip_suffix(".rs").is_some_and(is_shared))
            .map(|name| format!("{folder}/{name}"));
        let read = |path: String| files::read(&root.join(&path)).map(|text| (path, text));
        shared.chain([exercise.checks()]).map(read).collect()
    }
}

fn skip(exercise: &Exercise) -> Option<Finding> {
    let system = exercise.about.needs.filter(|_| !exercise.runs_here())?;
    Some(Finding::Skipped(format!("it runs only on {system:?}")))
}
