//! Reads what rustc said.

use std::path::Path;

use serde::Deserialize;

use crate::process::Finished;

/// One of rustc's messages.
#[derive(Default, Deserialize)]
pub struct Diagnostic {
    pub message: String,
    pub rendered: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
}

/// rustc's codes for a library that is missing, damaged, or from another build or compiler.
const UNLOADABLE: [&str; 6] = ["E0460", "E0461", "E0463", "E0464", "E0514", "E0786"];

impl Diagnostic {
    /// Such an error points at the line that names the library, which may be the answer's.
    pub fn is_about_a_library(&self) -> bool {
        (self.code.as_ref()).is_some_and(|it| UNLOADABLE.contains(&it.code.as_str()))
    }

    /// The first segment of a path, if rustc knows no crate or module of that name.
    pub fn unknown_crate(&self) -> Option<&str> {
        let (_, rest) = (self.rendered.split_once("unlinked crate `"))
            .or_else(|| self.message.split_once("can't find crate for `"))?;
        rest.split('`').next()
    }

    pub fn has_place(&self) -> bool {
        !self.spans.is_empty()
    }

    pub fn points_at(&self, file: &str) -> bool {
        let named = |span: &Span| Path::new(&span.file_name) == Path::new(file);
        self.spans.iter().any(named)
    }
}

/// Why a run of rustc failed. Never empty.
pub fn errors_of(rustc: &Finished) -> Vec<Diagnostic> {
    let mut errors: Vec<Diagnostic> = (rustc.output.lines())
        .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok())
        .filter(|found| found.level == "error" && !found.message.starts_with("aborting due"))
        .collect();
    if errors.is_empty() {
        errors.push(Diagnostic {
            message: format!("rustc did not finish: {}", rustc.ending),
            rendered: rustc.output.chars().take(1000).collect(),
            ..Diagnostic::default()
        });
    }
    errors
}
