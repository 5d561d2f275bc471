//! Finds the learner's line in a trace.

use canceltest::harness::{Place, Trace};

/// A place in the learner's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Line {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// Where a future is after a poll.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Whereabouts {
    InAnswer(Line),
    /// It has finished, or waits in the check's code.
    Outside,
    /// It waits, and has not kept its waker.
    Unknown,
}

impl Whereabouts {
    /// The innermost await in the answer, or else the line of its hand-written `poll`. With no
    /// trace, the future has finished.
    pub fn of(trace: Option<Trace>) -> Whereabouts {
        if trace.as_ref().is_some_and(Trace::is_empty) {
            return Whereabouts::Unknown;
        }
        let mut places = Vec::from_iter(trace.iter().flat_map(Trace::chains).flatten());
        places.sort_by_key(|place| !place.is_await);
        let in_answer = |Place {
                             file, line, column, ..
                         }| {
            let file = answer_file(file.to_str()?)?;
            Some(Line { file, line, column })
        };
        let line = places.into_iter().find_map(in_answer);
        line.map_or(Whereabouts::Outside, Whereabouts::InAnswer)
    }
}

/// `exercises/CHAPTER/NAME.rs`, which checks reach as `checks/../NAME.rs`.
fn answer_file(path: &str) -> Option<String> {
    let path = path.replace('\\', "/").replace("/checks/../", "/");
    match Vec::from_iter(path.rsplit('/').take(3))[..] {
        [name, chapter, "exercises"] => Some(format!("exercises/{chapter}/{name}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_answer_is_the_learners_file() {
        for path in [
            "/a/exercises/tree/deep.rs",
            r"C:\a\exercises\tree\checks\..\deep.rs",
        ] {
            assert_eq!(answer_file(path).unwrap(), "exercises/tree/deep.rs");
        }
        for path in [
            "/a/exercises/tree/checks/deep.rs",
            "/exercises/a/crates/grader/src/time.rs",
        ] {
            assert_eq!(answer_file(path), None);
        }
    }
}
