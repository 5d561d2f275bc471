//! `cargo course verify`: proves that each exercise grades rightly.

use std::num::NonZero;

use anyhow::Result;
use grading::catalogue::{Course, Exercise, Symptom, System};
use grading::report::print;
use grading::report::text::{self, COLUMNS};
use grading::starters::Starters;
use grading::verdict::Finding;
use grading::{Grader, Profile, Toolchain, files, parallel};

use crate::review;
use crate::trials::{self, Must, Trial};
use crate::variants::Variants;

#[derive(Clone, Copy, clap::Args)]
#[group(skip)]
pub struct Runs {
    /// Run the checks this many times on each answer, to find a verdict that varies
    #[arg(long, default_value = "1")]
    repeat: NonZero<usize>,
    /// Try the right answers on this many times the generated scenarios that a learner gets
    #[arg(long, default_value = "1")]
    seeds: NonZero<usize>,
}

pub fn verify(course: &Course, words: &[String], runs: Runs) -> Result<bool> {
    let exercises = course.select(words)?;
    let starters = Starters::load(&course.root)?;
    let toolchain = Toolchain::build(&course.root, Profile::Course)?;
    let grader = Grader::until_first_failure(&toolchain);
    // Whoever names exercises is working on them, and wants to read their lessons.
    let show_lessons = !words.is_empty();
    let mut failed = 0;
    parallel::in_order(
        &exercises,
        |exercise| examine(course, &grader, exercise, starters.of(exercise)?, runs),
        |exercise, findings| {
            if show_lessons {
                print(&findings.lessons)?;
            }
            failed += usize::from(!findings.problems.is_empty());
            for problem in &findings.problems {
                print(format!("PROBLEM  {}: {problem}\n", exercise.id))?;
            }
            print(format!("{}: {}\n", exercise.id, findings.summary))
        },
    )?;
    let passed = exercises.len() - failed;
    print(format!("verify: {passed} passed, {failed} failed\n"))?;
    Ok(failed == 0)
}

#[derive(Default)]
struct Findings {
    summary: String,
    problems: Vec<String>,
    lessons: String,
}

fn examine(
    course: &Course,
    grader: &Grader,
    exercise: &Exercise,
    starter: &str,
    Runs { repeat, seeds }: Runs,
) -> Result<Findings> {
    let mut variants: Variants = files::read_toml(&course.root.join(exercise.variants()))?;
    (variants.wrong).retain(|wrong| wrong.needs.is_none_or(System::is_this_one));
    let (wrong, right) = (variants.wrong.len(), variants.right.len() + 1);
    let mut findings = Findings {
        summary: format!("graded the starter, {right} right and {wrong} wrong answers"),
        ..Findings::default()
    };
    if wrong < 2 {
        let problem = "it needs at least two known-wrong answers";
        findings.problems.push(problem.to_owned());
    }
    let symptoms = exercise.about.symptoms.iter().map(|it| &it.hints);
    if (symptoms.chain([&exercise.about.hints])).any(|hints| !(2..=3).contains(&hints.len())) {
        findings
            .problems
            .push("it needs two or three hints".to_owned());
    }
    for Symptom { check, .. } in &exercise.about.symptoms {
        if variants.wrong.iter().all(|wrong| wrong.caught_by != *check) {
            let problem = format!("it needs a known-wrong answer with the symptom `{check}`");
            findings.problems.push(problem);
        }
    }
    let implementations = &exercise.about.implementations;
    if !implementations.is_sorted_by_key(|it| !it.right)
        || implementations.first().is_some_and(|it| !it.right)
    {
        let problem = "its right implementations must come first";
        findings.problems.push(problem.to_owned());
    }
    let task = trials::task_of(starter);
    for item in exercise.about.withheld_items() {
        if !task.contains(item.rsplit("::").next().unwrap_or(item)) {
            findings.problems.push(format!(
                "its starter's comment must say that `{item}` is withheld"
            ));
        }
    }
    let solution = files::read(&course.root.join(exercise.solution()))?;
    if let Some(line) = review::first_difference(starter, &solution) {
        findings.problems.push(format!(
            "its starter and its solution must differ only in the marks, but line {line} of the \
             starter differs"
        ));
    }
    for Trial { name, answer, must } in trials::of(&course.root, exercise, starter, variants)? {
        let prepared = grader.prepare(exercise, &answer)?;
        let mut verdict = grader.run(&prepared)?;
        for _ in 1..repeat.get() {
            // A failure that waited for a limit is too slow to repeat.
            if must.unmet_by(&verdict).is_none() && verdict.is_certain() {
                verdict = grader.run(&prepared)?;
            }
        }
        // Written tests have no generated scenarios.
        for seed in (1..seeds.get()).filter(|_| !exercise.is_written_tests()) {
            if matches!(must, Must::Pass) && must.unmet_by(&verdict).is_none() {
                verdict = grader.run_with_seed(&prepared, seed)?;
            }
        }
        if let Finding::Skipped(reason) = verdict {
            findings.summary = format!("skipped: {reason}");
            break;
        }
        let shown = verdict
            .first_failure()
            .map_or("it passed\n".to_owned(), |(check, lesson)| {
                text::failure(COLUMNS, exercise, check, lesson)
            });
        match (must.unmet_by(&verdict), must) {
            (Some(rule), _) => findings
                .problems
                .push(format!("{name} must {rule}, but:\n{shown}")),
            (None, Must::FailACheck | Must::FailFirst(_)) => {
                findings.lessons += &format!("{name}:\n{shown}\n")
            }
            (None, _) => {}
        }
    }
    Ok(findings)
}
