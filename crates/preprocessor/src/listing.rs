//! Code and output, from the files that are compiled and run.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use grading::demo::{self, Demo, Language, Recorded};
use grading::files;

/// The part of a program that a page shows unless it asks for another.
const DEFAULT_ANCHOR: &str = "shown";

/// Where a listing's text comes from. The book's own programs come as they were recorded, so they
/// agree with the output, the figures and the predictions whatever a learner has done to the files.
pub struct Sources<'a> {
    root: &'a Path,
    recorded: Recorded,
}

impl<'a> Sources<'a> {
    pub fn open(root: &'a Path) -> Result<Self> {
        let recorded = demo::recorded(root)?;
        Ok(Sources { root, recorded })
    }

    pub fn demos(&self) -> Vec<Demo> {
        self.recorded
            .keys()
            .filter_map(|file| Demo::at(file))
            .collect()
    }

    pub fn code(&self, file: &str, anchor: &str) -> Result<String> {
        let is_learners = file.starts_with("exercises/") && !file.contains("/checks/");
        ensure!(!is_learners, "the learner edits that file");
        // An excerpt is no program, so `mdbook test` must ignore it.
        let tag = match Language::of(file).context("it is not Rust, Go or a shell script")? {
            Language::Rust => "rust,ignore",
            Language::Go => "go",
            Language::Shell => "bash",
        };
        let source = match self.recorded.get(file) {
            Some(recorded) => recorded,
            None => &files::read(&self.root.join(file))?,
        };
        Ok(fence(tag, &excerpt(source, anchor)?))
    }

    pub fn demo(&self, Demo { name, file, .. }: &Demo, anchor: &str) -> Result<String> {
        let code = self.code(file, anchor)?;
        let now = files::read(&self.root.join(file)).ok();
        let edited = match now.as_ref() == self.recorded.get(file) {
            true => "",
            false => ", which you have edited. This page shows the original and its output.",
        };
        Ok(format!(
            "{code}\n<p class=\"run-it\"><code>cargo course demo {name}</code> \
             <span>runs {file}{edited}</span></p>\n\n"
        ))
    }
}

pub fn output(text: &str) -> String {
    format!(
        "<div class=\"output\">\n\n{}\n</div>\n\n",
        fence("text", text)
    )
}

/// One idea in the three styles. `version` is given the suffix of each program's name.
pub fn comparison(version: impl Fn(&str) -> Result<String>) -> Result<String> {
    let mut sections = String::from("<div class=\"versions\">\n");
    for (suffix, title) in [
        ("go", "Go"),
        ("ctxtree", "ctxtree"),
        ("tokio", "Plain tokio"),
    ] {
        sections += &format!(
            "<section class=\"version\" data-version=\"{suffix}\">\n\
             <p class=\"label\">{title}</p>\n\n{}</section>\n\n",
            version(suffix)?
        );
    }
    Ok(sections + "</div>\n")
}

fn fence(language: &str, text: &str) -> String {
    let mut fence = "```".to_owned();
    while text.contains(&fence) {
        fence.push('`');
    }
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

/// The lines between each `ANCHOR: name` and its `ANCHOR_END: name`, moved to the margin.
fn excerpt(source: &str, anchor: &str) -> Result<String> {
    let name = if anchor.is_empty() {
        DEFAULT_ANCHOR
    } else {
        anchor
    };
    let marks = |line: &str, word| line.trim_end().ends_with(&format!("{word}: {name}"));
    let join = |lines: &[&str]| {
        let code = lines.iter().filter(|line| !line.contains("ANCHOR"));
        textwrap::dedent(&String::from_iter(code.map(|line| format!("{line}\n"))))
    };
    let lines: Vec<_> = source.lines().collect();
    let mut parts = Vec::new();
    for from_start in lines.split(|line| marks(line, "ANCHOR")).skip(1) {
        let end = from_start.iter().position(|line| marks(line, "ANCHOR_END"));
        parts.push(join(
            &from_start[..end.context("its anchor is never ended")?],
        ));
    }
    if parts.is_empty() {
        ensure!(anchor.is_empty(), "the file has no such anchor");
        parts.push(join(&lines));
    }
    Ok(parts.join("\n"))
}
