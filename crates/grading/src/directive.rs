//! Finds `{{#name arguments}}` in a page.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub struct Directive<'a> {
    pub name: &'a str,
    pub arguments: &'a str,
    pub span: Range<usize>,
}

pub fn find_all(page: &str) -> impl Iterator<Item = Directive<'_>> {
    page.match_indices("{{#").filter_map(|(start, opening)| {
        let (inside, _) = page[start + opening.len()..].split_once("}}")?;
        let (name, arguments) = split_word(inside);
        Some(Directive {
            name,
            arguments,
            span: start..start + opening.len() + inside.len() + "}}".len(),
        })
    })
}

/// The first word and the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}
