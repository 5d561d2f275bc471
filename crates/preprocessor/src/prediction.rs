//! A question whose answer is read off a program's recorded output.

use anyhow::{Context, Result, bail, ensure};

use super::listing;

/// `question` ends with a list of choices, each quoting in its first code span what the program
/// would print. The right one is the one that it did print.
pub fn render(question: &str, output: &str, why: &str) -> Result<String> {
    let mut parts = question.trim().split("\n- ");
    let question = parts.next().unwrap_or_default().trim();
    let choices: Vec<_> = parts.map(str::trim).collect();
    ensure!(choices.len() >= 2, "it needs a list of choices");

    let mut list = String::new();
    let mut printed = Vec::new();
    for (letter, choice) in ('A'..).zip(choices) {
        let quote = choice.split('`').nth(1);
        let quote = quote.with_context(|| format!("choice {letter} quotes no output"))?;
        if is_printed(quote, output) {
            printed.push(letter);
        }
        list += &format!("1. {choice}\n");
    }
    let [answer] = printed[..] else {
        bail!("exactly one choice must be in the output, but these are: {printed:?}");
    };
    let (output, why) = (listing::output(output), why.trim());
    Ok(format!(
        "<div class=\"prediction\" data-answer=\"{answer}\">\n\
         <p class=\"label\">Predict</p>\n\n{question}\n\n{list}\n\
         <details>\n<summary>Show what happens</summary>\n\n\
         **{answer}.** The program prints:\n\n{output}{why}\n\n</details>\n</div>\n"
    ))
}

/// As whole words, so that `status 1` is not found in `status 141`.
fn is_printed(quote: &str, output: &str) -> bool {
    output.match_indices(quote).any(|(at, _)| {
        !output[..at].ends_with(char::is_alphanumeric)
            && !output[at + quote.len()..].starts_with(char::is_alphanumeric)
    })
}
