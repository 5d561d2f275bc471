//! What is printed.

use std::io::{self, Write};
use std::path::MAIN_SEPARATOR;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use crate::allow::SYNTAX;
use crate::finding::{Finding, Link, Located};
use crate::problem::Problem;
use crate::rule::Rule;
use crate::rules;
use crate::vet::Outcome;

pub fn human(findings: &[Located], out: &mut impl Write) -> io::Result<()> {
    findings
        .iter()
        .try_for_each(|found| writeln!(out, "{}\n", Renderer::styled().render(&[group(found)])))
}

fn group(located: &Located) -> Group<'_> {
    let Located { finding, file, .. } = located;
    let (start, end) = (finding.start, finding.end);
    let title = Level::WARNING.primary_title(&finding.message);
    let title = title.id(finding.rule.name);
    let group = match &located.quoted_line {
        Some(line) => {
            let byte = |column| {
                line.char_indices()
                    .nth(column)
                    .map_or(line.len(), |at| at.0)
            };
            let one_line = end.line == start.line;
            let marked = byte(start.column)..byte(if one_line { end.column } else { line.len() });
            let snippet = Snippet::source(line).line_start(start.line).path(file);
            title.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
        }
        None => title.element(
            Origin::path(file)
                .line(start.line)
                .char_column(start.column + 1),
        ),
    };
    group
        .elements(finding.chain.iter().map(|it| Level::NOTE.message(step(it))))
        .elements(assumed(finding).map(|it| Level::NOTE.message(it)))
        .element(Level::HELP.message(&finding.fix))
        .element(Level::NOTE.message(see(finding.page)))
}

fn step(Link { file, at, text }: &Link) -> String {
    format!("{}:{}: {text}", file.display(), at.line)
}

fn assumed(finding: &Finding) -> Option<String> {
    finding.assumption.map(|it| format!("assumed: {it}"))
}

fn see(page: &str) -> String {
    format!("see book/{page}.md in The Context Workbook")
}

/// The workflow commands with which GitHub Actions annotates a pull request.
pub fn github(outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    for Located { finding, file, .. } in &outcome.findings {
        let file = data(&file.replace(MAIN_SEPARATOR, "/"))
            .replace(':', "%3A")
            .replace(',', "%2C");
        let (line, column, rule) = (
            finding.start.line,
            finding.start.column + 1,
            finding.rule.name,
        );
        let mut lines = vec![finding.message.clone()];
        lines.extend(finding.chain.iter().map(step));
        lines.extend(assumed(finding));
        lines.extend([format!("help: {}", finding.fix), see(finding.page)]);
        let text = data(&lines.join("\n"));
        writeln!(
            out,
            "::warning file={file},line={line},col={column},title=ctxvet {rule}::{text}"
        )?;
    }
    let mut problems = outcome.problems.iter();
    problems.try_for_each(|it| writeln!(out, "::error title=ctxvet::{}", data(&it.to_string())))
}

pub fn explanation(rule: &Rule, out: &mut impl Write) -> io::Result<()> {
    let Rule {
        name,
        reports,
        explanation,
        bug,
        repair,
        ..
    } = rule;
    writeln!(out, "# {name}\n\nReports {reports}.\n{explanation}\n")?;
    if !rule.is_default {
        writeln!(
            out,
            "It is off by default. Run with `--audit`, or add it to `enable` in `[package.metadata.ctxvet]`.\n"
        )?;
    }
    writeln!(
        out,
        "## The bug\n\n```rust{bug}\n```\n\n## The repair\n\n```rust{repair}\n```\n"
    )?;
    writeln!(out, "For more, {}.", see(rule.page))
}

pub fn json(findings: &[Located], out: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Entry<'a> {
        rule: &'a str,
        file: &'a str,
        line: usize,
        column: usize,
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        assumed: Option<&'a str>,
    }
    let entries: Vec<_> = findings
        .iter()
        .map(|Located { finding, file, .. }| Entry {
            rule: finding.rule.name,
            file,
            line: finding.start.line,
            column: finding.start.column + 1,
            message: &finding.message,
            assumed: finding.assumption,
        })
        .collect();
    serde_json::to_writer_pretty(&mut *out, &entries)?;
    writeln!(out)
}

pub fn problems(problems: &[Problem], out: &mut impl Write) -> io::Result<()> {
    problems.iter().try_for_each(|problem| {
        let error = Group::with_title(Level::ERROR.primary_title(problem.to_string()));
        writeln!(out, "{}", Renderer::styled().render(&[error]))
    })
}

pub fn summary(outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
    let count = |number: usize, noun: &str| match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    };
    let findings = count(outcome.findings.len(), "finding");
    let files = count(outcome.files_checked, "file");
    match (outcome.files_checked, outcome.problems.len()) {
        (0, _) => Ok(()),
        (_, 0) => writeln!(out, "ctxvet: {findings} in {files}"),
        (_, errors) => {
            let errors = count(errors, "error");
            writeln!(out, "ctxvet: {findings} in {files}, and {errors}")
        }
    }
}

pub fn rules_help() -> String {
    let line = |rule: &&Rule| {
        let off = if rule.is_default {
            ""
        } else {
            " (off by default)"
        };
        format!("  {:<20}{}{off}\n", rule.name, rule.reports)
    };
    let rules: String = rules::ALL.iter().map(line).collect();
    format!(
        "Rules:\n{rules}\n\
         To allow one finding, write this above it or at the end of its line:\n  {SYNTAX}\n\n\
         Exit status: 0 clean, 1 findings, 2 something could not be checked."
    )
}
