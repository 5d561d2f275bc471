//! Lists the paths that an answer mentions, and the names that it binds.
//!
//! A name counts as bound in the whole file, whatever the scope of its `use`.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::is;

/// As many as anything here looks at. Keeping all would be quadratic in a `use` of deep nesting.
const SEGMENTS_KEPT: usize = 4;
/// `::name` after one of these begins a path.
const KEYWORDS: [&str; 12] = [
    "as", "dyn", "else", "for", "if", "impl", "in", "let", "match", "mut", "return", "where",
];

#[derive(Default)]
pub struct Paths {
    pub all: Vec<Path>,
    /// What each name that a `use` or a `mod` introduces stands for.
    bindings: HashMap<String, Vec<String>>,
    /// The first way in which the answer names another file.
    pub other_file: Option<String>,
}

#[derive(Clone, Default)]
pub struct Path {
    pub segments: Vec<String>,
    /// It is in a `use` or an `extern crate`.
    pub is_import: bool,
    /// It is inside a `mod` of the answer's own.
    pub in_module: bool,
    /// It begins with `::`, and so with a crate.
    is_absolute: bool,
}

impl Paths {
    pub fn of(tokens: TokenStream) -> Paths {
        let mut paths = Paths::default();
        // Each group comes with what the paths in it begin as.
        let mut groups = vec![(tokens, Path::default())];
        while let Some((group, start)) = groups.pop() {
            paths.read(&Vec::from_iter(group), start, &mut groups);
        }
        paths
    }

    fn read(
        &mut self,
        mut rest: &[TokenTree],
        mut start: Path,
        groups: &mut Vec<(TokenStream, Path)>,
    ) {
        while let [first, after @ ..] = rest {
            self.other_file = self.other_file.take().or_else(|| other_file(rest));
            rest = match (first, after) {
                (_, [name, TokenTree::Group(body), after @ ..]) if is(first, "mod") => {
                    self.bindings
                        .insert(name.to_string(), vec!["self".to_owned()]);
                    let inside = Path {
                        in_module: true,
                        ..Path::default()
                    };
                    groups.push((body.stream(), inside));
                    after
                }
                (_, [next, later @ ..]) if is(first, "extern") && is(next, "crate") => {
                    start.is_import = true;
                    later
                }
                (_, [next, ..]) if is(first, "use") => {
                    // `impl Trait + use<T>` imports nothing.
                    start.is_import = !is(next, "<");
                    after
                }
                _ if is(first, ";") => {
                    start.is_import = false;
                    after
                }
                (TokenTree::Group(inner), _) => {
                    groups.push((inner.stream(), start.clone()));
                    after
                }
                // `->` and `=>` close no generics.
                (_, [next, later @ ..]) if is(next, ">") && (is(first, "-") || is(first, "=")) => {
                    later
                }
                // A method or an associated item, whose name is no crate's.
                (_, [TokenTree::Ident(_), later @ ..]) if is(first, ".") => later,
                (_, [next, later @ ..]) if is(first, ".") && is(next, ".") => later,
                (_, [_, _, TokenTree::Ident(_), later @ ..])
                    if is(first, ">") && is_separator(after) =>
                {
                    later
                }
                _ if KEYWORDS.iter().any(|word| is(first, word)) => after,
                (TokenTree::Ident(_), _) => self.path(rest, start.clone(), groups),
                _ if start.is_import && is(first, "*") => self.path(rest, start.clone(), groups),
                _ if is_separator(rest) => {
                    let absolute = Path {
                        is_absolute: true,
                        ..start.clone()
                    };
                    self.path(&rest[2..], absolute, groups)
                }
                _ => after,
            };
        }
    }

    /// Reads the path at the start of `rest`, and returns what follows it.
    fn path<'a>(
        &mut self,
        mut rest: &'a [TokenTree],
        mut path: Path,
        groups: &mut Vec<(TokenStream, Path)>,
    ) -> &'a [TokenTree] {
        let mut name = path.segments.last().cloned().unwrap_or_default();
        while let [next, after @ ..] = rest {
            match next {
                TokenTree::Group(list) if list.delimiter() == Delimiter::Brace => {
                    groups.push((list.stream(), path));
                    return after;
                }
                _ if is(next, "self") && !path.segments.is_empty() => {}
                TokenTree::Ident(_) => name = path.push(next),
                _ if is(next, "*") => name = path.push(next),
                _ => break,
            }
            rest = after;
            if !is_separator(rest) {
                break;
            }
            rest = &rest[2..];
        }
        if path.is_import {
            if let [word, alias, after @ ..] = rest
                && is(word, "as")
            {
                (name, rest) = (alias.to_string(), after);
            }
            if name != "*" && path.segments.first() != Some(&name) {
                self.bindings.insert(name, path.segments.clone());
            }
        }
        if !path.segments.is_empty() {
            self.all.push(path);
        }
        rest
    }

    /// Whether the path begins with a name that the answer has given to something.
    pub fn is_bound(&self, path: &Path) -> bool {
        !path.is_absolute && self.bindings.contains_key(&path.segments[0])
    }

    /// Whether code names this item or something in it, under whatever name it was imported.
    pub fn mentions(&self, item: &str) -> bool {
        let item = Vec::from_iter(item.split("::"));
        let is_glob = |path: &&Path| path.segments.last().is_some_and(|last| last == "*");
        let globs = Vec::from_iter(self.all.iter().filter(is_glob).map(|it| self.in_full(it)));
        let is_within = |module: &[&str], rest: &[&str]| {
            let whole = module.iter().chain(rest).take(item.len());
            whole.eq(&item)
        };
        self.all.iter().filter(|path| !path.is_import).any(|path| {
            let full = self.in_full(path);
            let by_a_glob = |glob: &Vec<&str>| {
                !self.is_bound(path)
                    && glob.len() <= item.len()
                    && is_within(&glob[..glob.len() - 1], &full)
            };
            is_within(&[], &full) || globs.iter().any(by_a_glob)
        }) || globs.iter().any(|glob| is_within(&[], glob))
    }

    /// With bound names replaced by what they stand for.
    fn in_full<'a>(&'a self, path: &'a Path) -> Vec<&'a str> {
        let mut full = Vec::from_iter(path.segments.iter().map(String::as_str));
        // A bounded number of steps, since two imports may name each other.
        for _ in 0..if path.is_absolute { 0 } else { SEGMENTS_KEPT } {
            let Some(target) = self.bindings.get(full[0]).filter(|it| !it.is_empty()) else {
                break;
            };
            full.splice(..1, target.iter().map(String::as_str));
        }
        full
    }
}

impl Path {
    /// Returns the segment's name.
    fn push(&mut self, segment: &TokenTree) -> String {
        let name = segment.to_string().trim_start_matches("r#").to_owned();
        if self.segments.len() < SEGMENTS_KEPT {
            self.segments.push(name.clone());
        }
        name
    }
}

fn is_separator(tokens: &[TokenTree]) -> bool {
    use proc_macro2::Spacing::Joint;
    matches!(tokens, [TokenTree::Punct(first), second, ..]
        if first.as_char() == ':' && first.spacing() == Joint && is(second, ":"))
}

fn other_file(tokens: &[TokenTree]) -> Option<String> {
    let is_path = |inner: &Group| {
        inner
            .stream()
            .into_iter()
            .next()
            .is_some_and(|it| is(&it, "path"))
    };
    match tokens {
        [word, name, end, ..] if is(word, "mod") && is(end, ";") => Some(format!("mod {name};")),
        [word, mark, TokenTree::Group(_), ..] if is(word, "include") && is(mark, "!") => {
            Some("include!".to_owned())
        }
        [hash, TokenTree::Group(inner), ..] if is(hash, "#") && is_path(inner) => {
            Some("#[path]".to_owned())
        }
        _ => None,
    }
}
