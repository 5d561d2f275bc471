//! Reads an answer, for the few lessons that no run can show, such as who may name a type.
//!
//! Like the rule about imports, it catches a mistake and not a disguise: it expands no macro and
//! resolves no name. The task must state whatever a check demands this way.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Literal, TokenStream, TokenTree};

/// Rust code as tokens, so that layout, comments and the insides of strings count for nothing.
///
/// ```
/// let source = grader::source::Source::new("fn a() { b() } fn b() { /* c */ d }");
/// assert!(source.reached_from("a").has("d") && !source.has("c"));
/// ```
#[derive(Debug)]
pub struct Source(Vec<TokenTree>);

/// A struct or an enum that the code declares.
#[derive(Debug, PartialEq)]
pub struct Type {
    /// Without its module.
    pub name: String,
    /// Whether code outside its module's own file can name it.
    pub is_public: bool,
}

impl Source {
    /// Takes the answer's text, from `include_str!`.
    pub fn new(text: &str) -> Source {
        let tokens: TokenStream = text.parse().expect("rustc has accepted this text");
        Source(without_prose(tokens))
    }

    /// Every name, literal, bracket and punctuation mark, in order. `::` is two, and every
    /// string or character is `""`.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for token in &self.0 {
            let TokenTree::Group(group) = token else {
                words.push(token.to_string());
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Brace => ("{", "}"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
            };
            words.push(open.to_owned());
            words.extend(inside(group).words());
            words.push(close.to_owned());
        }
        words
    }

    /// Whether that is one of its [`words`](Self::words).
    pub fn has(&self, word: &str) -> bool {
        self.words().iter().any(|each| each == word)
    }

    /// Every function of that name, from `fn` to the end of its body.
    pub fn function(&self, name: &str) -> Source {
        let mut found = Vec::new();
        for (at, token) in self.0.iter().enumerate() {
            match &self.0[at..] {
                [keyword, named, ..] if is(keyword, "fn") && is(named, name) => {
                    found.extend_from_slice(item(&self.0[at..]));
                }
                _ => found.extend(body(token).into_iter().flat_map(|it| it.function(name).0)),
            }
        }
        Source(found)
    }

    /// That function, and those of this file that it calls, however indirectly.
    pub fn reached_from(&self, name: &str) -> Source {
        let mut seen = BTreeSet::from([name.to_owned()]);
        let (mut to_read, mut reached) = (vec![name.to_owned()], Vec::new());
        while let Some(name) = to_read.pop() {
            let function = self.function(&name);
            for call in function.words().windows(4) {
                let is_call = call[1] == "(" || call[1..] == [":", ":", "<"];
                if is_call && seen.insert(call[0].clone()) {
                    to_read.push(call[0].clone());
                }
            }
            reached.extend(function.0);
        }
        Source(reached)
    }

    /// Its structs and enums, in all its modules.
    pub fn types(&self) -> Vec<Type> {
        let (mut declared, mut exported) = (Vec::new(), Vec::new());
        self.declarations(true, &mut declared, &mut exported);
        let describe = |name: String| Type {
            is_public: exported.contains(&name),
            name,
        };
        declared.into_iter().map(describe).collect()
    }

    /// The names of those that every module in the file can name.
    pub fn file_wide_types(&self) -> Vec<String> {
        let mut names = Vec::new();
        for at in 0..self.0.len() {
            match &self.0[at..] {
                [keyword, name, ..] if is(keyword, "struct") || is(keyword, "enum") => {
                    names.push(name.to_string());
                }
                [keyword, _, TokenTree::Group(module), ..] if is(keyword, "mod") => {
                    let types = inside(module).types().into_iter();
                    names.extend(types.filter(|it| it.is_public).map(|it| it.name));
                }
                _ => {}
            }
        }
        names
    }

    fn declarations(&self, is_open: bool, declared: &mut Vec<String>, exported: &mut Vec<String>) {
        for at in 0..self.0.len() {
            let (before, from_here) = self.0.split_at(at);
            let is_exported = is_open && ends_with_pub(before);
            match from_here {
                [keyword, name, ..] if is(keyword, "struct") || is(keyword, "enum") => {
                    declared.push(name.to_string());
                    exported.extend(is_exported.then(|| name.to_string()));
                }
                [keyword, ..] if is_exported && (is(keyword, "use") || is(keyword, "type")) => {
                    exported.extend(Source(item(from_here).to_vec()).words());
                }
                [TokenTree::Group(group), ..] => {
                    let is_open = matches!(before, [start @ .., keyword, _]
                        if is_open && is(keyword, "mod") && ends_with_pub(start));
                    inside(group).declarations(is_open, declared, exported);
                }
                _ => {}
            }
        }
    }
}

/// How long a run must be to make a counter of this answer give out the same number twice.
///
/// 400 rounds wrap 8 bits. Wrapping 16 is slow, so only a text that names such a type gets that
/// run. The run decides the verdict, and not the text.
pub fn rounds_to_wrap(text: &str) -> usize {
    let names_16_bits = ["u16", "i16", "U16", "I16"]
        .iter()
        .any(|it| text.contains(it));
    if names_16_bits { 66_000 } else { 400 }
}

/// The lexer drops plain comments, but makes each doc comment an attribute that holds its text.
fn without_prose(tokens: TokenStream) -> Vec<TokenTree> {
    let mut code = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => match doc_marks(&code, &group) {
                Some(marks) => code.truncate(code.len() - marks),
                None => {
                    let inner = TokenStream::from_iter(without_prose(group.stream()));
                    code.push(Group::new(group.delimiter(), inner).into());
                }
            },
            TokenTree::Literal(text) if !text.to_string().starts_with(char::is_numeric) => {
                code.push(Literal::string("").into());
            }
            token => code.push(token),
        }
    }
    code
}

/// If the group is the brackets of a `doc` attribute, the length of the `#` or `#!` before it.
fn doc_marks(before: &[TokenTree], group: &Group) -> Option<usize> {
    let marks = match before {
        [.., hash] if is(hash, "#") => 1,
        [.., hash, bang] if is(hash, "#") && is(bang, "!") => 2,
        _ => return None,
    };
    is(&group.stream().into_iter().next()?, "doc").then_some(marks)
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}

fn inside(group: &Group) -> Source {
    Source(Vec::from_iter(group.stream()))
}

/// What is between the braces, if the token is a pair of them.
fn body(token: &TokenTree) -> Option<Source> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(inside(group)),
        _ => None,
    }
}

/// The item that the tokens begin with, up to its body or its semicolon.
fn item(tokens: &[TokenTree]) -> &[TokenTree] {
    let mut items = tokens.split_inclusive(|token| is(token, ";") || body(token).is_some());
    items.next().unwrap_or_default()
}

fn ends_with_pub(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., keyword, TokenTree::Group(scope)] => is(keyword, "pub") && !inside(scope).has("self"),
        [.., keyword] => is(keyword, "pub"),
        [] => false,
    }
}
