//! Shows the loop on the whole terminal.

use std::io::{self, Write};
use std::panic;

use anyhow::Result;
use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::style::Print;
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{execute, queue};

use super::words::Words;
use crate::watch::state::{State, View};
use grading::catalogue::Course;
use grading::report::text::{COLUMNS, QUIET, STRONG};

/// Dropping it gives the terminal back as it was.
pub struct Screen(());

impl Screen {
    pub fn enter() -> Result<Screen> {
        terminal::enable_raw_mode()?;
        let screen = Screen(());
        // Or the message would vanish with the screen that it was printed on.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            leave();
            report(panic);
        }));
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, Hide)?;
        Ok(screen)
    }

    /// Returns how far the text is really scrolled, since only the screen knows where it ends.
    pub fn draw(&self, course: &Course, state: &State) -> Result<usize> {
        // A container's terminal may have no size.
        let size = terminal::size()
            .ok()
            .filter(|size| size.0 > 0 && size.1 > 0);
        let (columns, rows) = size.unwrap_or((80, 24));
        let (lines, scroll) = lay_out(course, state, columns.into(), rows.into());
        // One write that overdraws, so that nothing flickers.
        let mut frame = Vec::new();
        for (row, line) in (0..rows).zip(lines) {
            let clear = Clear(ClearType::CurrentLine);
            queue!(
                frame,
                MoveTo(0, row),
                clear,
                Print(line),
                Print(anstyle::Reset)
            )?;
        }
        let mut out = io::stdout().lock();
        out.write_all(&frame)?;
        out.flush()?;
        Ok(scroll)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

/// These fail only if the terminal is gone.
fn leave() {
    let _ = execute!(io::stdout(), Show, EnableLineWrap, LeaveAlternateScreen);
    let _ = terminal::disable_raw_mode();
}

fn lay_out(course: &Course, state: &State, columns: usize, rows: usize) -> (Vec<String>, usize) {
    let words = Words {
        course,
        state,
        columns: columns.min(COLUMNS),
    };
    let wrap = |text: String| -> Vec<String> {
        let text = text.replace('\t', "    ");
        let lines = text.lines().flat_map(|line| textwrap::wrap(line, columns));
        lines.map(String::from).collect()
    };
    let (top, body, bottom);
    if let View::List { selected } = state.view {
        top = Vec::new();
        body = Vec::from_iter(words.list().iter().enumerate().map(|(at, row)| {
            let mark = if at == selected { '>' } else { ' ' };
            let row = format!("{STRONG}{mark}{STRONG:#} {}", row.trim_end());
            cut(&row, columns)
        }));
        let keys = [
            ("j/k", "move"),
            ("Enter", "go there"),
            ("x", "reset"),
            ("q", "back"),
        ];
        bottom = wrap(words.progress() + &legend(&keys));
    } else {
        top = wrap(words.heading() + &words.page() + "\n");
        let hints = words.hints();
        let gap = if hints.is_empty() { "" } else { "\n" };
        body = wrap(hints + gap + &words.verdict());
        let keys = legend(&[
            ("h", "hint"),
            ("n", "next"),
            ("l", "list"),
            ("r", "re-run"),
            ("x", "reset"),
            ("q", "quit"),
        ]);
        bottom = wrap(words.notice() + &words.advice() + &words.progress() + &keys);
    }

    let room = rows.saturating_sub(top.len() + 1 + bottom.len());
    let end = body.len().saturating_sub(room);
    let (first, scroll) = match state.view {
        View::List { selected } => (selected.saturating_sub(room / 2).min(end), state.scroll),
        _ => (state.scroll.min(end), state.scroll.min(end)),
    };
    let more = match end {
        0 => String::new(),
        _ => {
            let below = end - first;
            format!("{QUIET}{first} lines above, {below} below: j/k or arrows{QUIET:#}")
        }
    };
    let padded = body
        .into_iter()
        .skip(first)
        .chain(std::iter::repeat(String::new()));
    let mut lines = top;
    lines.extend(padded.take(room).chain([more]).chain(bottom));
    // On a tiny screen, the question and the keys matter most.
    (lines.split_off(lines.len().saturating_sub(rows)), scroll)
}

fn cut(line: &str, columns: usize) -> String {
    textwrap::wrap(line, columns)[0].to_string()
}

fn legend(keys: &[(&str, &str)]) -> String {
    let keys = keys.iter();
    let parts = keys.map(|(key, does)| format!("{STRONG}{key}{STRONG:#} {does}"));
    Vec::from_iter(parts).join("   ")
}
