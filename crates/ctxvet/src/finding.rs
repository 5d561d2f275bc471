//! One mistake, as a value.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use proc_macro2::LineColumn;

use crate::rule::Rule;

/// A longer line is not quoted, or a generated file's report would repeat it for each finding.
const MAX_QUOTED_BYTES: usize = 1000;

pub struct Finding {
    pub rule: &'static Rule,
    pub start: LineColumn,
    pub end: LineColumn,
    pub message: String,
    pub fix: String,
    /// Under `book/`, without the extension.
    pub page: &'static str,
    pub chain: Vec<Link>,
    /// A step to the bug that the code does not show. Only an audit reports such a finding.
    pub assumption: Option<&'static str>,
}

/// One step on the way from a finding to its cause.
pub struct Link {
    pub file: PathBuf,
    pub at: LineColumn,
    pub text: String,
}

pub struct Located {
    pub finding: Finding,
    pub file: String,
    pub quoted_line: Option<String>,
}

impl Finding {
    pub fn new(
        rule: &'static Rule,
        (start, end): (LineColumn, LineColumn),
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Finding {
            rule,
            start,
            end,
            message: message.into(),
            fix: fix.into(),
            page: rule.page,
            chain: Vec::new(),
            assumption: None,
        }
    }

    /// `shown` has the name for the user of each canonical path.
    pub fn locate(mut self, file: &Path, lines: &[&str], shown: &HashMap<&Path, &Path>) -> Located {
        for link in &mut self.chain {
            if let Some(name) = shown.get(&*link.file) {
                link.file = name.into();
            }
        }
        let line = lines.get(self.start.line - 1);
        Located {
            finding: self,
            file: file.display().to_string(),
            quoted_line: line
                .filter(|line| line.len() <= MAX_QUOTED_BYTES)
                .map(|line| line.to_string()),
        }
    }
}
