//! Comments that allow one finding each.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use proc_macro2::{Delimiter, LineColumn, Span, TokenStream, TokenTree};

use crate::finding::Finding;
use crate::rule::Rule;
use crate::rules::bad_allow;

pub const SYNTAX: &str = "// ctxvet: allow(RULE) REASON";
pub const MARKER: &str = "ctxvet:";

/// The findings that no comment allows, and one for each bad comment, in the order of the file.
pub fn apply(text: &str, tokens: TokenStream, mut findings: Vec<Finding>) -> Vec<Finding> {
    // Of two findings of one rule at one place, the first that assumes nothing stays.
    findings.sort_by_key(|it| it.assumption.is_some());
    let mut left: BTreeMap<_, _> = findings
        .into_iter()
        .rev()
        .map(|finding| ((finding.rule, finding.start), finding))
        .collect();
    let mut bad = Vec::new();
    let mut allows = Vec::new();
    for comment in comments(text, tokens) {
        match comment.read() {
            Ok((rule, lines)) => allows.push((rule, lines, comment)),
            Err(finding) => bad.push(*finding),
        }
    }
    // A comment on a whole function must not take the finding that a closer one is meant for.
    allows.sort_by_key(|(_, lines, _)| lines.end() - lines.start());
    for (rule, lines, comment) in allows {
        let key = |line, column| (rule, LineColumn { line, column });
        let covered = key(*lines.start(), 0)..=key(*lines.end(), usize::MAX);
        if left.extract_if(covered, |_, _| true).next().is_none() {
            bad.push(*comment.complaint(
                format!("there is no `{}` finding here to allow", rule.name),
                "remove the comment, or move it to just above the finding",
            ));
        }
    }
    bad.extend(left.into_values());
    bad.sort_by_key(|finding| (finding.start, finding.rule));
    bad
}

struct Comment<'a> {
    /// From `//` to the end of the line.
    text: &'a str,
    at: LineColumn,
    last_line_covered: usize,
}

impl Comment<'_> {
    fn read(&self) -> Result<(&'static Rule, RangeInclusive<usize>), Box<Finding>> {
        let malformed = || {
            self.complaint(
                "this is not a comment that ctxvet understands".into(),
                &format!("write `{SYNTAX}`"),
            )
        };
        let (_, directive) = self.text.split_once(MARKER).ok_or_else(malformed)?;
        let (verb, rest) = directive.split_once('(').ok_or_else(malformed)?;
        let (name, reason) = rest.split_once(')').ok_or_else(malformed)?;
        let lines = match verb.trim() {
            "allow" => self.at.line..=self.last_line_covered,
            "allow-in-file" => 0..=usize::MAX,
            _ => return Err(malformed()),
        };
        let Some(rule) = Rule::optional(name.trim()) else {
            let message = format!("there is no rule `{name}` to allow");
            return Err(
                self.complaint(message, &format!("name one of: {}", Rule::optional_names()))
            );
        };
        if !reason.contains(char::is_alphanumeric) {
            return Err(self.complaint(
                "this comment gives no reason, so it allows nothing".into(),
                "say after the `)` why the code is right as it is",
            ));
        }
        Ok((rule, lines))
    }

    fn complaint(&self, message: String, fix: &str) -> Box<Finding> {
        let column = self.at.column + self.text.chars().count();
        let end = LineColumn { column, ..self.at };
        Box::new(Finding::new(&bad_allow::RULE, (self.at, end), message, fix))
    }
}

fn comments(text: &str, tokens: TokenStream) -> Vec<Comment<'_>> {
    if !text.contains(MARKER) {
        return Vec::new();
    }
    let mut finder = Finder {
        text,
        line_starts: (text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
        scanned: 0,
        last_code_line: 0,
        comments: Vec::new(),
    };
    finder.line_starts.insert(0, 0);
    finder.walk(tokens);
    finder.scan(finder.scanned..text.len());
    finder.comments
}

/// Looks only between tokens, so that a string or a doc comment is never taken for a comment.
struct Finder<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    scanned: usize,
    last_code_line: usize,
    comments: Vec<Comment<'a>>,
}

impl Finder<'_> {
    fn walk(&mut self, tokens: TokenStream) {
        // The comments above the statement, item or field that is being read.
        let mut above = Vec::new();
        let mut in_header = false;
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let may_end = match &token {
                TokenTree::Group(group) => {
                    above.extend(self.pass(group.span_open()));
                    self.walk(group.stream());
                    self.pass(group.span_close());
                    group.delimiter() == Delimiter::Brace
                }
                TokenTree::Punct(punct) => {
                    above.extend(self.pass(punct.span()));
                    punct.as_char() == ';' || (punct.as_char() == ',' && !in_header)
                }
                other => {
                    above.extend(self.pass(other.span()));
                    let headers = ["fn", "impl", "struct", "enum", "trait"];
                    in_header |= headers.contains(&other.to_string().as_str());
                    false
                }
            };
            let line = token.span().end().line;
            let ends = |next: &TokenTree| may_end && next.span().start().line > line;
            if tokens.peek().is_none_or(ends) {
                in_header = false;
                for comment in above.drain(..) {
                    self.comments[comment].last_line_covered = line;
                }
            }
        }
    }

    /// Moves past a token. Returns the comments before it that have a line to themselves.
    fn pass(&mut self, token: Span) -> Range<usize> {
        let (mut first, bytes) = (self.comments.len(), token.byte_range());
        self.scan(self.scanned..bytes.start);
        let trails = |comment: &Comment| comment.at.line == self.last_code_line;
        first += usize::from(self.comments.get(first).is_some_and(trails));
        self.scanned = self.scanned.max(bytes.end);
        self.last_code_line = token.end().line;
        first..self.comments.len()
    }

    fn scan(&mut self, gap: Range<usize>) {
        let (mut at, mut open_blocks) = (gap.start, 0);
        while at < gap.end {
            at += match self.text.as_bytes()[at..] {
                [b'/', b'*', ..] => {
                    open_blocks += 1;
                    2
                }
                [b'*', b'/', ..] => {
                    open_blocks -= 1;
                    2
                }
                [b'/', b'/', ..] if open_blocks == 0 => self.line_comment(at),
                _ => 1,
            };
        }
    }

    /// Returns its length.
    fn line_comment(&mut self, start: usize) -> usize {
        let text = self.text[start..].lines().next().unwrap_or_default();
        if text[2..].trim_start().starts_with(MARKER) {
            let line = self.line_starts.partition_point(|&at| at <= start);
            let column = self.text[self.line_starts[line - 1]..start].chars().count();
            self.comments.push(Comment {
                text,
                at: LineColumn { line, column },
                last_line_covered: line,
            });
        }
        text.len()
    }
}
