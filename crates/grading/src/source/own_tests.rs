//! Finds the items that exist only under `cfg(test)`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::is;

const ENDED_BY_A_SEMICOLON: [&str; 4] = ["use", "static", "type", "const"];
const ENDED_BY_A_BLOCK_TOO: [&str; 7] = ["mod", "fn", "async", "impl", "struct", "enum", "trait"];

/// Every other token keeps its line.
pub fn blanked(text: &str, tokens: &TokenStream) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut groups = Vec::from_iter(text.contains("test").then(|| tokens.clone()));
    while let Some(group) = groups.pop() {
        let tokens = Vec::from_iter(group);
        let mut rest = &tokens[..];
        while let [first, ..] = rest {
            let (attributes, is_for_tests) = leading_attributes(rest);
            let item = is_for_tests.then(|| item_length(&rest[attributes..]));
            let length = match (item.flatten(), first) {
                (Some(item), _) => {
                    let last = &rest[attributes + item - 1];
                    let span = first.span().byte_range().start..last.span().byte_range().end;
                    let blanked = bytes[span].iter_mut().filter(|byte| **byte != b'\n');
                    blanked.for_each(|byte| *byte = b' ');
                    attributes + item
                }
                (None, TokenTree::Group(inner)) => {
                    groups.push(inner.stream());
                    1
                }
                (None, _) => attributes.max(1),
            };
            rest = &rest[length..];
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// How many tokens they are, and whether one of them keeps the item to tests.
fn leading_attributes(tokens: &[TokenTree]) -> (usize, bool) {
    let (mut length, mut is_for_tests) = (0, false);
    while let [hash, TokenTree::Group(attribute), ..] = &tokens[length..]
        && is(hash, "#")
    {
        is_for_tests |= match &Vec::from_iter(attribute.stream())[..] {
            [cfg, TokenTree::Group(condition)] if is(cfg, "cfg") => needs_test(condition.stream()),
            [.., name] if is(name, "test") => true,
            [.., name, TokenTree::Group(_)] => is(name, "test"),
            _ => false,
        };
        length += 2;
    }
    (length, is_for_tests)
}

fn needs_test(condition: TokenStream) -> bool {
    match &Vec::from_iter(condition)[..] {
        [only] => is(only, "test"),
        [all, TokenTree::Group(parts)] if is(all, "all") => {
            parts.stream().into_iter().any(|part| is(&part, "test"))
        }
        _ => false,
    }
}

/// `None` for what is no item, such as a field or a statement.
fn item_length(tokens: &[TokenTree]) -> Option<usize> {
    let is_any = |token, words: &[&str]| words.iter().any(|word| is(token, word));
    let mut words = tokens
        .iter()
        .filter(|it| !is(it, "pub") && !matches!(it, TokenTree::Group(_)));
    let (keyword, next) = (words.next()?, words.next()?);
    let takes_a_block = is_any(keyword, &ENDED_BY_A_BLOCK_TOO) || is(next, "fn");
    if !takes_a_block && !is_any(keyword, &ENDED_BY_A_SEMICOLON) {
        return None;
    }
    let is_end = |token: &TokenTree| match token {
        TokenTree::Group(block) => takes_a_block && block.delimiter() == Delimiter::Brace,
        other => is(other, ";"),
    };
    Some(tokens.iter().position(is_end)? + 1)
}
