//! Turns what a program printed into a table: one row on a line, with `|` between its cells.

use anyhow::{Context, Result, ensure};

/// The first line is the header.
pub fn render(output: &str) -> Result<String> {
    let header = output.lines().next().context("it printed nothing")?;
    let columns = header.split('|').count();
    let mut rows = Vec::new();
    for line in output.lines() {
        let cells = line.split('|').map(cell).collect::<Result<Vec<_>>>()?;
        ensure!(
            cells.len() == columns,
            "`{line}` does not have the header's {columns} cells"
        );
        rows.push(format!("| {} |\n", cells.join(" | ")));
    }
    rows.insert(1, "|---".repeat(columns) + "|\n");
    Ok(rows.concat())
}

/// Backticks mark code. Nothing else in a cell is markup.
fn cell(text: &str) -> Result<String> {
    let text = text.trim();
    let paired = text.matches('`').count().is_multiple_of(2);
    ensure!(paired, "a backtick is not closed in: {text}");
    let mut tags = ["<code>", "</code>"].into_iter().cycle();
    let mut markdown = String::new();
    for character in text.chars() {
        match character {
            '`' => markdown.extend(tags.next()),
            mark if mark.is_ascii_punctuation() => markdown.extend(['\\', mark]),
            other => markdown.push(other),
        }
    }
    Ok(markdown)
}
