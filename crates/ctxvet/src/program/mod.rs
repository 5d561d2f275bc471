//! All the functions together: who calls whom, and what dropping each one's future loses.

mod abandoned;
mod calls;
mod changes;
mod effects;
mod handlers;
mod held;
mod locks;
mod pauses;
mod places;
mod primitives;
mod processes;
mod races;
mod recurrence;
mod summaries;
mod tasks;
mod timers;
mod types;
mod unused;
mod usage;

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::finding::{Finding, Link};
use crate::flow::{Body, Function, Id};
use crate::names::{Index, ScopeId};
use crate::rule::Rule;

pub use abandoned::Interruption;
pub use changes::{Adjustment, Counted};
pub use effects::{Effect, What};
pub use handlers::EXTRACTORS;
pub use locks::Lock;
pub use pauses::Pause;
pub use places::Place;
pub use races::{Race, Rival};
pub use types::{CONTEXT, TOKEN};
pub use usage::Stake;

pub struct Program<'a> {
    index: &'a Index<'a>,
    functions: Vec<Function>,
    by_file: HashMap<ScopeId, Vec<usize>>,
    directory: calls::Directory,
    // Each of these has an item for every function.
    resolved: Vec<calls::Resolved>,
    call_sites: Vec<Vec<Site>>,
    summaries: Vec<summaries::Summary>,
    usage: Vec<usage::Usage>,
    /// Worked out only if there is a finding.
    is_used: OnceLock<Vec<bool>>,
}

/// One function, with the program around it.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    program: &'a Program<'a>,
    number: usize,
    pub function: &'a Function,
    resolved: &'a calls::Resolved,
}

/// A node of some function.
#[derive(Clone, Copy, PartialEq)]
pub struct Site {
    function: usize,
    pub node: Id,
}

impl<'a> Program<'a> {
    pub fn build(index: &'a Index<'a>, functions: Vec<Function>) -> Program<'a> {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for (number, function) in functions.iter().enumerate() {
            by_file
                .entry(function.home.file_top())
                .or_default()
                .push(number);
        }
        let mut program = Program {
            index,
            directory: calls::Directory::of(index, &functions),
            functions,
            by_file,
            resolved: Vec::new(),
            call_sites: Vec::new(),
            summaries: Vec::new(),
            usage: Vec::new(),
            is_used: OnceLock::new(),
        };
        let numbers = (0..program.functions.len()).into_par_iter();
        program.resolved = numbers.map(|it| program.resolve(it)).collect();
        program.call_sites = program.find_call_sites();
        program.summarise();
        program.usage = program.find_top_level();
        program.usage = program.find_droppers();
        program
    }

    pub fn functions_in(&self, top: ScopeId) -> impl Iterator<Item = Code<'_>> {
        let numbers = self.by_file.get(&top).into_iter().flatten();
        numbers.map(|&it| self.code(it))
    }

    fn code(&self, number: usize) -> Code<'_> {
        Code {
            program: self,
            number,
            function: &self.functions[number],
            resolved: &self.resolved[number],
        }
    }
}

impl Deref for Code<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.function.body
    }
}

impl<'a> Code<'a> {
    pub fn is_test(self) -> bool {
        self.program.directory.is_test[self.number]
    }

    pub fn is_test_support(self) -> bool {
        self.program.directory.is_test_support[self.number]
    }

    pub fn site(self, node: Id) -> Site {
        let function = self.number;
        Site { function, node }
    }

    pub fn code_at(self, site: Site) -> Code<'a> {
        self.program.code(site.function)
    }

    /// A finding at the node, or at the first one that has a position around it.
    pub fn finding(
        self,
        rule: &'static Rule,
        node: Id,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Finding {
        let at = self.spot(node);
        Finding::new(rule, (at.start(), at.end()), message, fix)
    }

    pub fn link(self, site: Site, text: impl Into<String>) -> Link {
        let code = self.code_at(site);
        Link {
            file: self.program.index.path_of(code.function.home).into(),
            at: code.spot(site.node).start(),
            text: text.into(),
        }
    }

    /// A link for each call on the way to an effect. `last` is said of the last.
    pub fn chain(self, sites: &[Site], last: &str) -> Vec<Link> {
        let link = |(position, &site): (usize, &Site)| {
            let code = self.code_at(site);
            let (caller, callee) = (&code.function.name, code.callee(site.node));
            let step = match callee {
                "" => format!("`{caller}` awaits"),
                _ => format!("`{caller}` calls `{callee}`"),
            };
            self.link(
                site,
                if position + 1 == sites.len() {
                    step + last
                } else {
                    step
                },
            )
        };
        sites.iter().enumerate().map(link).collect()
    }

    fn spot(self, node: Id) -> crate::flow::Spot {
        let around = std::iter::once(node).chain(self.ancestors(node));
        let mut spots = around.map(|it| self.nodes[it].at);
        spots
            .find(|it| it.start().line > 0)
            .unwrap_or(self.function.at)
    }
}
