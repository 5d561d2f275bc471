//! Which stream, channel or counter an expression stands for.

use super::Code;
use crate::flow::{Id, Kind, Var, is_among};
use crate::names::Shape;

const MAX_FIELDS: usize = 4;
/// How many `let`s are followed back from a variable to what it borrows.
const MAX_ALIASES: usize = 8;

/// Methods that give another way to their receiver.
const VIEWS: &str = "as_mut as_ref as_deref_mut as_pin_mut unwrap expect lock lock_owned \
    try_lock borrow_mut get_mut get_ref by_ref clone ok_or ok_or_else context with_context \
    map_err unwrap_or_else deref_mut project with_label_values";

/// A variable, or a field at some depth inside it.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub root: Var,
    pub fields: Vec<String>,
}

impl Place {
    pub fn joined(mut self, fields: &[String]) -> Place {
        self.fields.extend_from_slice(fields);
        self.fields.truncate(MAX_FIELDS);
        self
    }

    /// Whether one of the two holds the other.
    pub fn overlaps(&self, other: &Place) -> bool {
        self.root == other.root && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

impl Code<'_> {
    pub fn place(self, id: Id) -> Option<Place> {
        self.place_within(id, MAX_ALIASES)
    }

    pub fn name_of(self, place: &Place) -> String {
        let root = self.variables[place.root].name.clone();
        place.fields.iter().fold(root, |name, it| name + "." + it)
    }

    /// Whether a place is still there when the frame's future has been dropped.
    pub fn outlives(self, place: &Place, frame: Id) -> bool {
        !self.is_declared_in(place.root, frame)
    }

    fn place_within(self, id: Id, aliases: usize) -> Option<Place> {
        let inner = |inner| self.place_within(inner, aliases);
        match (self.kind(id), self.children(id)) {
            (&Kind::Variable(root), _) => {
                let variable = &self.variables[root];
                // Each turn of a `for` has another item, which is no alias of the collection.
                let round = variable.declared.and_then(|it| self.loop_around(it));
                let is_item = |source: Id| round.is_some_and(|it| source < self.entry(it));
                let source = variable.source.filter(|&it| aliases > 0 && !is_item(it));
                let lent = source.and_then(|it| self.place_within(it, aliases - 1));
                let lent = lent.map(|it| it.joined(variable.field.as_slice()));
                lent.or(Some(Place {
                    root,
                    fields: Vec::new(),
                }))
            }
            (Kind::Field(name), &[base]) => Some(inner(base)?.joined(std::slice::from_ref(name))),
            (Kind::Borrow | Kind::Try, &[value]) => inner(value),
            (Kind::Await, &[future]) if matches!(self.kind(future), Kind::Method(_)) => {
                inner(future)
            }
            (Kind::Method(name), &[receiver, ref arguments @ ..]) => {
                let is_view = match arguments.len() {
                    _ if self.is_resolved(id) => self.lends(id),
                    0 if is_among(name, "read write") => true,
                    // That of `AsyncRead`. That of `Option` moves the value out.
                    1 if name == "take" => true,
                    1 if name == "get_mut" => false,
                    _ => is_among(name, VIEWS),
                };
                inner(receiver).filter(|_| is_view)
            }
            (Kind::Call(path), &[value]) => {
                let wraps = |it: &String| is_among(it, "BufReader BufWriter Pin Arc");
                let is_lent = *self.kind(value) == Kind::Borrow || self.is_reference(value);
                inner(value).filter(|_| is_lent && path.segments.iter().any(wraps))
            }
            _ => None,
        }
    }

    /// Whether this is a parameter that its caller only lends.
    pub fn is_reference(self, id: Id) -> bool {
        let written = self
            .variable(id)
            .and_then(|it| self.variables[it].written_type.as_ref());
        matches!(written, Some(Shape::Reference(_)))
    }

    /// Whether a variable is declared with a named type, and so is dropped when its function ends.
    pub(super) fn is_owned(self, variable: Var) -> bool {
        let variable = &self.variables[variable];
        variable.name != "self" && matches!(variable.written_type, Some(Shape::Named(..)))
    }

    fn lends(self, call: Id) -> bool {
        let mut callees = self.resolved.callees[&call].iter();
        callees.all(|&it| self.program.functions[it].returns.is_borrowed())
    }
}
