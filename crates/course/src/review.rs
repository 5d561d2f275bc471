//! Compares a code review's starter with its solution.
//!
//! The checks take the proposed change from the solution, and refuse a file with other code. So a
//! starter that had drifted would still "fail a check", and no learner could ever pass.

/// The first line of the starter that is not as in the solution, apart from the top comments and
/// the marks. A solution with no marks is not a review's, and has none.
pub fn first_difference(starter: &str, solution: &str) -> Option<usize> {
    solution.lines().find(|line| line.contains(MARK))?;
    let mut starter_lines = (1..).zip(starter.lines()).skip_while(|it| is_top(it.1));
    let after_the_end = starter.lines().count() + 1;
    for proposed in unmarked(solution) {
        match starter_lines.next() {
            Some((_, line)) if line == proposed => {}
            other => return Some(other.map_or(after_the_end, |(number, _)| number)),
        }
    }
    starter_lines.next().map(|(number, _)| number)
}

const MARK: &str = "// BUG:";

fn is_top(line: &str) -> bool {
    line.starts_with("//!")
}

/// A mark ends a line of code, or has lines of its own up to the next line of code.
fn unmarked(solution: &str) -> impl Iterator<Item = &str> {
    let mut is_in_mark = false;
    let lines = solution.lines().skip_while(|line| is_top(line));
    lines.filter_map(move |line| {
        let text = line.trim_start();
        is_in_mark = text.starts_with(MARK) || is_in_mark && text.starts_with("// ");
        let code = line.split_once(MARK).map_or(line, |it| it.0.trim_end());
        (!is_in_mark).then_some(code)
    })
}

#[cfg(test)]
mod tests {
    use super::first_difference;

    const STARTER: &str = "//! Review\n//! it.\n\n/// Waits.\nfn f() {\n    a();\n    b();\n}\n";
    const SOLUTION: &str = "//! Marked.\n\n/// Waits.\nfn f() {\n    // BUG: orphan. It\n    \
                            // runs on.\n    a();\n    b(); // BUG: futurelock\n}\n";

    #[test]
    fn only_the_top_comments_and_the_marks_may_differ() {
        assert_eq!(first_difference(STARTER, SOLUTION), None);
        for (from, to, line) in [
            ("a()", "c()", 6),
            ("b()", "c()", 7),
            ("Waits", "Sleeps", 4),
            ("    a();\n", "", 6),
            ("a();", "a(); // BUG: orphan", 6),
            ("}\n", "", 8),
            ("}\n", "}\nfn g() {}\n", 9),
        ] {
            let starter = STARTER.replace(from, to);
            assert_eq!(
                first_difference(&starter, SOLUTION),
                Some(line),
                "{starter}"
            );
        }
    }
}
