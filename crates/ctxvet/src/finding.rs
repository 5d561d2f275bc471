//! One mistake, as a value.

use std::path::Path;

use proc_macro2::{LineColumn, Span};

use crate::rule::Rule;

/// A longer line is not quoted, or a generated file's report would repeat it for each finding.
const MAX_QUOTED_BYTES: usize = 1000;

pub struct Finding {
    pub rule: Rule,
    pub start: LineColumn,
    pub end: LineColumn,
    pub message: String,
    pub fix: String,
}

pub struct Located {
    pub finding: Finding,
    pub file: String,
    pub quoted_line: Option<String>,
}

impl Finding {
    pub fn new(rule: Rule, at: Span, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Finding {
            rule,
            start: at.start(),
            end: at.end(),
            message: message.into(),
            fix: fix.into(),
        }
    }

    pub fn locate(self, file: &Path, lines: &[&str]) -> Located {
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
