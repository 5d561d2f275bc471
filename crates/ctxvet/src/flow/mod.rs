//! A function's body as a small tree that outlives its parser, and the questions asked of it.
//!
//! Nodes are stored in the order of evaluation, each after its children. So a subtree is a range.

mod constants;
mod control;
mod functions;
mod lower;
mod outcome;
mod paths;
mod remarks;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use proc_macro2::LineColumn;

use crate::names::{ItemPath, Shape};

pub use constants::milliseconds_in;
pub use functions::{Function, Safety, functions};
pub use outcome::Aftermath;
pub use paths::MAX_STEPS;

/// A position in `Body::nodes`.
pub type Id = usize;
/// A position in `Body::variables`. The parameters come first, one each.
pub type Var = usize;

#[derive(Default)]
pub struct Body {
    pub nodes: Vec<Node>,
    pub variables: Vec<Variable>,
    /// The loops and labelled blocks, by the number that `Break` and `Continue` hold.
    targets: Vec<Id>,
    /// `Closed` in the pattern `Ok(Status::Closed)`, by the entry of its arm.
    payloads: BTreeMap<Id, String>,
    /// The futures of `select!` branches that have a precondition.
    pub conditional: BTreeSet<Id>,
}

pub struct Node {
    pub kind: Kind,
    pub children: Vec<Id>,
    pub at: Spot,
    first: Id,
    parent: Option<Id>,
}

/// Where a node's name or keyword is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Spot {
    line: u32,
    column: u32,
    width: u32,
}

#[derive(PartialEq)]
pub enum Kind {
    Variable(Var),
    Path(ItemPath),
    Literal(String),
    Field(String),
    Borrow,
    Not,
    Negative,
    /// What is indexed, then the index or range.
    Index,
    Call(ItemPath),
    /// The receiver is the first child.
    Method(String),
    /// A call of a variable or a field, which is the first child.
    Invoke,
    Macro(String),
    Struct(ItemPath),
    Tuple,
    Await,
    Try,
    /// The value, then the target.
    Assign(Change),
    /// Declares variables. That of a `let` has the value as its child.
    Bind,
    Block,
    /// `if`, `match`, `let … else` or `select!`: what is tested, then the arms.
    Choice,
    /// With the outermost name in its pattern, such as `Err`, `true` or `_`.
    Arm(String),
    /// What a `select!` tests. Its children are the futures, in the order of the arms.
    Select,
    Loop,
    Break(usize),
    Continue(usize),
    Return,
    /// A panic, or the end of the process.
    Halt,
    /// The first child of an `Async` or a `Closure`: control skips the rest.
    Skip,
    Async,
    Closure,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Set,
    Add,
    Subtract,
}

pub struct Variable {
    pub name: String,
    pub written_type: Option<Shape>,
    /// Its `Bind`. A parameter has none.
    pub declared: Option<Id>,
    /// The value that its pattern was matched against.
    pub source: Option<Id>,
    /// The field of the source that it names, in a struct pattern.
    pub field: Option<String>,
    pub slot: Option<Slot>,
    pub mentions: Vec<Id>,
}

/// Where a variable stands in a pattern whose parts have no names.
pub enum Slot {
    Tuple(usize),
    /// In a variant of an enum, by its `payload_key`.
    Payload(String),
}

impl Spot {
    pub fn start(self) -> LineColumn {
        let (line, column) = (self.line as usize, self.column as usize);
        LineColumn { line, column }
    }

    pub fn end(self) -> LineColumn {
        let column = self.column + self.width;
        Spot { column, ..self }.start()
    }
}

impl Body {
    pub fn ids(&self) -> std::ops::Range<Id> {
        0..self.nodes.len()
    }

    pub fn root(&self) -> Id {
        self.nodes.len() - 1
    }

    pub fn kind(&self, id: Id) -> &Kind {
        &self.nodes[id].kind
    }

    pub fn children(&self, id: Id) -> &[Id] {
        &self.nodes[id].children
    }

    pub fn parent(&self, id: Id) -> Option<Id> {
        self.nodes[id].parent
    }

    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.parent(id), |&it| self.parent(it))
    }

    pub fn subtree(&self, id: Id) -> RangeInclusive<Id> {
        self.nodes[id].first..=id
    }

    /// Where control enters a subtree.
    pub fn entry(&self, id: Id) -> Id {
        self.nodes[id].first
    }

    /// The last name of what a call, a method call or a macro calls. Empty for other nodes.
    pub fn callee(&self, id: Id) -> &str {
        match self.kind(id) {
            Kind::Call(path) => path.last(),
            Kind::Method(name) | Kind::Macro(name) => name,
            _ => "",
        }
    }

    pub fn variable(&self, id: Id) -> Option<Var> {
        match self.kind(id) {
            Kind::Variable(var) => Some(*var),
            _ => None,
        }
    }

    /// The async block or closure that holds a node, or else the root.
    pub fn frame(&self, id: Id) -> Id {
        let defers = |&it: &Id| matches!(self.kind(it), Kind::Async | Kind::Closure);
        self.ancestors(id).find(defers).unwrap_or(self.root())
    }

    /// The nodes that run as part of a frame, and not later.
    pub fn in_frame(&self, frame: Id) -> Vec<Id> {
        let (mut own, mut end) = (Vec::new(), frame);
        while end > self.entry(frame) {
            end -= 1;
            own.push(end);
            if matches!(self.kind(end), Kind::Async | Kind::Closure) {
                end = self.entry(end);
            }
        }
        own.reverse();
        own
    }

    pub fn loop_around(&self, id: Id) -> Option<Id> {
        let frame = self.frame(id);
        let mut inside = self.ancestors(id).take_while(|&it| it != frame);
        inside.find(|&it| *self.kind(it) == Kind::Loop)
    }

    pub fn is_declared_in(&self, var: Var, id: Id) -> bool {
        let declared = self.variables[var].declared;
        declared.is_some_and(|it| self.subtree(id).contains(&it))
    }

    /// The part of a tuple that a variable is bound to. Any other value is given back whole.
    pub fn slot_in(&self, value: Id, var: Var) -> Id {
        match (self.kind(value), &self.variables[var].slot) {
            (Kind::Tuple, Some(Slot::Tuple(position))) => {
                *self.children(value).get(*position).unwrap_or(&value)
            }
            _ => value,
        }
    }

    /// The values that `=` gives to a variable.
    pub fn assigned_to(&self, var: Var) -> impl Iterator<Item = Id> {
        let mentions = self.variables[var].mentions.iter().take(16);
        mentions.filter_map(|&mention| {
            let parent = self.parent(mention)?;
            match (self.kind(parent), self.children(parent)) {
                (Kind::Assign(Change::Set), &[value, target]) if target == mention => Some(value),
                _ => None,
            }
        })
    }

    /// The names and literals that a node itself spells.
    pub fn words(&self, id: Id) -> &[String] {
        match self.kind(id) {
            Kind::Variable(var) => std::slice::from_ref(&self.variables[*var].name),
            Kind::Path(path) | Kind::Call(path) | Kind::Struct(path) => &path.segments,
            Kind::Literal(word) | Kind::Field(word) | Kind::Method(word) | Kind::Macro(word) => {
                std::slice::from_ref(word)
            }
            _ => &[],
        }
    }

    /// Whether a name or a literal in a subtree holds one of these fragments.
    pub fn speaks_of(&self, id: Id, fragments: &str) -> bool {
        let mut words = self.nearby(id).flat_map(|it| self.words(it));
        words.any(|word| has_fragment(word, fragments))
    }
}

/// Lists of names are written as one string, with white space between them.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|it| it == name)
}

/// In any case.
pub fn has_fragment(word: &str, fragments: &str) -> bool {
    let word = word.to_ascii_lowercase();
    (fragments.split_ascii_whitespace()).any(|it| word.contains(it))
}

/// Whether a part of a `snake_case` name is one of these words, as `kill` is not of `skill`.
pub fn has_word(name: &str, words: &str) -> bool {
    name.split('_').any(|it| is_among(it, words))
}
