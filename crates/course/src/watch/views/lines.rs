//! Shows the loop as plain lines, for pipes, logs and screen readers.

use std::io::{self, Write};

use anstream::adapter::strip_str;
use anyhow::Result;

use super::words::Words;
use crate::watch::state::{State, View};
use grading::catalogue::Course;
use grading::report::text::COLUMNS;

const KEYS: &str = "Type h (hint), n (next), l (list), r (re-run), x (reset), q (quit) or an \
                    exercise's name, then Enter.\n";

pub struct Lines {
    /// A part is printed whenever its text becomes something new.
    parts: [String; 7],
}

impl Lines {
    pub fn start() -> Result<Lines> {
        io::stdout().write_all(KEYS.as_bytes())?;
        let parts = Default::default();
        Ok(Lines { parts })
    }

    pub fn draw(&mut self, course: &Course, state: &State) -> Result<()> {
        let words = Words {
            course,
            state,
            columns: COLUMNS,
        };
        let when = |is_shown: bool, part: String| if is_shown { part } else { String::new() };
        // Printed text cannot be amended, so it waits for the lesson's trace.
        let is_whole = state.entry().awaiting_trace().is_none();
        let is_settled = !state.is_seeking;
        let heading = when(is_settled, format!("\n{}", words.heading()));
        if heading != self.parts[0] {
            self.parts = Default::default();
        }
        let parts = [
            heading,
            when(is_settled, words.page()),
            words.notice(),
            when(
                is_whole && state.entry().current().is_some(),
                words.verdict(),
            ),
            words.hints(),
            when(is_whole, words.advice()),
            when(is_whole && words.ungraded() == 0, words.progress()),
        ];
        let mut out = io::stdout().lock();
        for (part, printed) in parts.iter().zip(&self.parts) {
            if part != printed {
                write!(out, "{}", strip_str(part))?;
            }
        }
        self.parts = parts;
        if matches!(state.view, View::List { .. }) {
            write!(out, "{}", strip_str(&words.list().concat()))?;
        }
        Ok(out.flush()?)
    }
}
