//! Cuts what an answer printed down to what is worth showing.

use anstream::adapter::strip_str;

const KEPT_BYTES: usize = 64 << 10;
const LINES: usize = 10;
const COLUMNS: usize = 200;

/// Without colour codes, which neither a page nor JSON can show. A check prints a zero byte before
/// the one run that its lesson is about.
pub fn end_of(output: &str) -> String {
    let output = output.rsplit('\0').next().unwrap_or_default();
    let start = output.ceil_char_boundary(output.len().saturating_sub(KEPT_BYTES));
    let end = strip_str(&output[start..]);
    match start {
        0 => end.to_string(),
        _ => format!("({start} earlier bytes are left out)\n{end}"),
    }
}

/// A check runs the answer many times, so the same lines over and over are shown once.
pub fn last_lines(output: &str) -> String {
    let lines = Vec::from_iter(output.trim().lines());
    let repeats = |&period: &usize| lines.chunks(period).all(|chunk| *chunk == lines[..period]);
    let period = (1..=lines.len().min(LINES)).find(repeats);
    let shown = &lines[lines.len().saturating_sub(period.unwrap_or(LINES))..];
    let cut = |line: &&str| line.chars().take(COLUMNS).collect::<String>() + "\n";
    let text = String::from_iter(shown.iter().map(cut));
    match period.map(|period| lines.len() / period) {
        Some(times @ 2..) => format!("{text}({times} times in all)\n"),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_repeats_are_folded() {
        assert_eq!(last_lines(""), "");
        assert_eq!(
            last_lines(&"a\nb\n".repeat(64)),
            "a\nb\n(64 times in all)\n"
        );
        assert_eq!(last_lines("a\nb\na\n"), "a\nb\na\n");
        assert_eq!(
            last_lines(&("a\n".repeat(99) + "b")),
            "a\n".repeat(9) + "b\n"
        );
    }

    #[test]
    fn a_long_output_keeps_its_end() {
        let end = end_of(&("é".repeat(KEPT_BYTES) + "!"));
        assert!(end.starts_with("(65538 earlier bytes") && end.ends_with("é!"));
    }
}
