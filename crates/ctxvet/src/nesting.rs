//! Refuses, before it is parsed, a file whose syntax tree could overflow the stack.
//!
//! Parsing, walking and dropping a tree all recurse, and not only at brackets: `!!!x`, `a.b().c()`
//! and `else if` go deeper with each link. Each level takes at least one token, so the length of a
//! chain of tokens that no separator interrupts is a bound on its depth.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

const MAX_BRACKETS: usize = 256;
const MAX_CHAIN: usize = 10_000;
/// Enough for the longest chain in an unoptimised build. Only the pages that are used take memory.
pub const STACK_BYTES: usize = 512 << 20;

#[derive(Debug, thiserror::Error)]
pub enum TooDeep {
    #[error("line {0} nests brackets deeper than the limit of {MAX_BRACKETS}")]
    Brackets(usize),
    #[error("at line {0}, one expression or type is longer than the limit of {MAX_CHAIN} tokens")]
    Chain(usize),
}

pub fn check(tokens: &TokenStream) -> Result<(), TooDeep> {
    longest_chain(tokens.clone(), 0).map(drop)
}

fn longest_chain(tokens: TokenStream, brackets: usize) -> Result<usize, TooDeep> {
    let mut chain = Chain::default();
    let mut longest = 0;
    for token in tokens {
        let line = || token.span().start().line;
        chain.push(&token);
        if let TokenTree::Group(group) = &token {
            if brackets == MAX_BRACKETS {
                return Err(TooDeep::Brackets(line()));
            }
            let inside = longest_chain(group.stream(), brackets + 1)?;
            chain.longest_inside = chain.longest_inside.max(inside);
        }
        longest = longest.max(chain.length + chain.longest_inside);
        if longest > MAX_CHAIN {
            return Err(TooDeep::Chain(line()));
        }
    }
    Ok(longest)
}

#[derive(Default)]
struct Chain {
    length: usize,
    longest_inside: usize,
    /// The length at each `<` that may still be open. A comma goes back no further.
    generics: Vec<usize>,
    /// The same for the latest `|` that may have begun a closure.
    closure: usize,
    previous: Previous,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    #[default]
    Other,
    Name,
    Literal,
    Braces,
    Hash,
    Joined(char),
    /// The first half of `<<`, after a literal.
    Shift,
}

/// The words that an expression, and so a closure, can follow.
const BEFORE_EXPRESSION: [&str; 14] = [
    "async", "become", "box", "break", "const", "if", "in", "match", "move", "mut", "return",
    "static", "while", "yield",
];

impl Chain {
    fn push(&mut self, token: &TokenTree) {
        if self.previous == Previous::Braces && begins_statement(token) {
            *self = Chain::default();
        }
        let previous = std::mem::take(&mut self.previous);
        match token {
            TokenTree::Punct(punct) => self.push_punct(punct.as_char(), punct.spacing(), previous),
            // Attributes form a list, and there is one for each line of documentation.
            TokenTree::Group(_) if previous == Previous::Hash => {}
            TokenTree::Group(group) => {
                self.length += 1;
                if group.delimiter() == Delimiter::Brace {
                    self.previous = Previous::Braces;
                }
            }
            TokenTree::Literal(_) => {
                self.length += 1;
                self.previous = Previous::Literal;
            }
            TokenTree::Ident(word) => {
                self.length += 1;
                let is_label = previous == Previous::Joined('\'');
                if !is_label && !BEFORE_EXPRESSION.iter().any(|keyword| word == keyword) {
                    self.previous = Previous::Name;
                }
            }
        }
    }

    fn push_punct(&mut self, punct: char, spacing: Spacing, previous: Previous) {
        let joined = spacing == Spacing::Joint;
        if let ('#', _) | ('!', Previous::Hash) = (punct, previous) {
            self.previous = Previous::Hash;
            return;
        }
        self.length += 1;
        if joined {
            self.previous = Previous::Joined(punct);
        }
        match (punct, previous) {
            (';', _) | ('>', Previous::Joined('=')) => *self = Chain::default(),
            (',', _) => {
                self.length = self.closure.max(self.generics.last().copied().unwrap_or(0));
                if self.length == 0 {
                    self.longest_inside = 0;
                }
            }
            ('<', Previous::Literal) if joined => self.previous = Previous::Shift,
            ('|', Previous::Name | Previous::Literal)
            | ('<', Previous::Literal | Previous::Shift)
            | ('>', Previous::Joined('-')) => {}
            ('|', _) => self.closure = self.length,
            ('<', _) => self.generics.push(self.length),
            ('>', _) => drop(self.generics.pop()),
            _ => {}
        }
    }
}

fn begins_statement(after_braces: &TokenTree) -> bool {
    match after_braces {
        TokenTree::Ident(word) => word != "else" && word != "as" && word != "in",
        TokenTree::Punct(punct) => punct.as_char() == '#',
        _ => false,
    }
}
