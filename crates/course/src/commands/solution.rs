//! `cargo course solution`.

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};

use super::current::named_or_current;
use grading::answer::Answer;
use grading::catalogue::Course;
use grading::files;
use grading::report::print;
use grading::report::text;

/// Shows a unified diff from the learner's file to the reference, and changes neither.
pub fn solution(course: &Course, word: Option<&str>) -> Result<bool> {
    let Some(exercise) = named_or_current(course, word)? else {
        print("Every exercise is solved. Name one to compare with its solution.\n")?;
        return Ok(true);
    };
    let (file, solution) = (exercise.file(), exercise.solution());
    let reference = files::read(&course.root.join(&solution))?;
    let answer = match Answer::read(&course.root.join(&file)) {
        Answer::Text(text) => text.to_string(),
        Answer::Unread(reason) => bail!(reason),
        Answer::Unfit(flaw) => {
            let flaw = flaw.lesson(&exercise.id).got;
            eprintln!("warning: {file}: {flaw}, so this is the whole solution");
            String::new()
        }
    };
    if answer == reference {
        print(format!("{file} is the same as {solution}.\n"))?;
        return Ok(true);
    }
    let hunks = hunks(&answer, &reference);
    let diff = format!("--- {file}\n+++ {solution}\n{hunks}");
    let coloured = |line: &str| {
        let style = match line.chars().next() {
            Some('-') => AnsiColor::Red.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{line}{style:#}\n")
    };
    print(String::from_iter(
        text::printable(&diff).lines().map(coloured),
    ))?;
    Ok(true)
}

fn hunks(before: &str, after: &str) -> String {
    let lines = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Histogram, &lines);
    diff.postprocess_lines(&lines);
    let printer = BasicLineDiffPrinter(&lines.interner);
    (diff.unified_diff(&printer, UnifiedDiffConfig::default(), &lines)).to_string()
}
