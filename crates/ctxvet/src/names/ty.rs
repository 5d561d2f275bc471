//! The few types that the rules tell apart.

use std::collections::HashMap;

use super::resolve::{Meaning, Namespace, Query};
use super::{Index, ItemPath, Known, RecordId, ScopeId, Shape, known};

/// A reference or a pointer counts as what it points at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ty {
    Context,
    OptionalContext,
    /// A collection, tuple or lock with a context in it.
    HoldsContext,
    Token,
    Scope,
    Guard(Guard),
    /// What a deriving method returns: a context or a token, then its guard.
    Pair(Guard),
    /// An option, collection or lock with a guard in it, or a reference to one.
    HoldsGuard,
    /// A guard in a `ManuallyDrop`.
    Undroppable,
    Primitive,
    Mutable,
    Record(RecordId),
    /// No rule reports anything about these.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Guard {
    Context,
    Token,
    /// `AfterDone`.
    Hook,
}

/// What a path means in an expression.
pub enum Value {
    Constant(Ty),
    Function { returns: Ty },
    Forget,
    Unknown,
}

impl Ty {
    pub fn is_signal(self) -> bool {
        matches!(self, Ty::Context | Ty::Token)
    }

    pub fn has_context(self) -> bool {
        matches!(self, Ty::Context | Ty::OptionalContext | Ty::HoldsContext)
    }

    pub fn has_guard(self) -> bool {
        matches!(self, Ty::Guard(_) | Ty::Pair(_) | Ty::HoldsGuard)
    }

    fn container(items: &[Ty], otherwise: Ty) -> Ty {
        if items.iter().any(|item| item.has_guard()) {
            Ty::HoldsGuard
        } else if items.iter().any(|item| item.has_context()) {
            Ty::HoldsContext
        } else {
            otherwise
        }
    }
}

impl Guard {
    /// The first half of a pair with this guard.
    pub fn partner(self) -> Ty {
        match self {
            Guard::Context => Ty::Context,
            Guard::Token | Guard::Hook => Ty::Token,
        }
    }
}

impl Index<'_> {
    pub fn ty(&self, scope: ScopeId, shape: &Shape) -> Ty {
        self.query().ty(scope, shape)
    }

    pub fn known(&self, scope: ScopeId, path: &ItemPath) -> Option<Known> {
        match self.query().path(scope, path, Namespace::Types) {
            Meaning::External(path) => known::item(&path),
            _ => None,
        }
    }

    pub fn value(&self, scope: ScopeId, path: &ItemPath) -> Value {
        match self.query().path(scope, path, Namespace::Values) {
            Meaning::Typed(scope, shape) => Value::Constant(self.ty(scope, shape)),
            Meaning::Function(scope, shape) => Value::Function {
                returns: self.ty(scope, shape),
            },
            Meaning::External(path) if known::item(&path) == Some(Known::Forget) => Value::Forget,
            _ => Value::Unknown,
        }
    }

    pub fn field(&self, id: RecordId, name: &str) -> Ty {
        let record = &self.files[id.file].records[id.number];
        let shape = record.fields.get(name);
        shape.map_or(Ty::Unknown, |shape| self.ty(record.scope, shape))
    }

    pub fn has_field(&self, id: RecordId, wanted: impl Fn(Ty) -> bool) -> bool {
        self.contents[&id].iter().any(|&ty| wanted(ty))
    }

    /// Whether it implements a trait of a future, a stream or a guard.
    pub fn is_short_lived(&self, id: RecordId) -> bool {
        self.short_lived.contains(&id)
    }

    pub(super) fn describe_records(&mut self) {
        let (mut contents, mut short_lived) = (HashMap::new(), Vec::new());
        for (file, declarations) in self.files.iter().enumerate() {
            for (number, record) in declarations.records.iter().enumerate() {
                let types = record.fields.values().map(|it| self.ty(record.scope, it));
                let types = types.filter(|ty| !matches!(ty, Ty::Record(_)));
                contents.insert(RecordId { file, number }, types.collect());
            }
            for (scope, shape) in &declarations.short_lived {
                if let Ty::Record(id) = self.ty(*scope, shape) {
                    short_lived.push(id);
                }
            }
        }
        self.contents = contents;
        self.short_lived.extend(short_lived);
    }
}

impl Query<'_> {
    fn ty(&mut self, scope: ScopeId, shape: &Shape) -> Ty {
        match shape {
            _ if !self.take_step() => Ty::Unknown,
            Shape::Named(path, arguments) => self.named(scope, path, arguments),
            Shape::Reference(inner) => match self.ty(scope, inner) {
                // Dropping a reference drops no guard.
                ty if ty.has_guard() => Ty::HoldsGuard,
                ty => ty,
            },
            Shape::Tuple(items) => match self.all(scope, items)[..] {
                [first, Ty::Guard(guard)] if first == guard.partner() => Ty::Pair(guard),
                ref items => Ty::container(items, Ty::Unknown),
            },
            Shape::List(item) => Ty::container(&[self.ty(scope, item)], Ty::Unknown),
            Shape::Other => Ty::Unknown,
        }
    }

    fn all(&mut self, scope: ScopeId, shapes: &[Shape]) -> Vec<Ty> {
        shapes.iter().map(|shape| self.ty(scope, shape)).collect()
    }

    fn named(&mut self, scope: ScopeId, path: &ItemPath, arguments: &[Shape]) -> Ty {
        let known = match self.path(scope, path, Namespace::Types) {
            Meaning::Record(id) => return Ty::Record(id),
            Meaning::Typed(scope, shape) => return self.ty(scope, shape),
            Meaning::External(path) => known::item(&path),
            _ => None,
        };
        let Some(known) = known else {
            return Ty::Unknown;
        };
        match (known, &self.all(scope, arguments)[..]) {
            (Known::Type(ty), _) => ty,
            (Known::Pointer, &[inner]) if inner.has_guard() => Ty::HoldsGuard,
            (Known::Pointer, &[inner]) => inner,
            (Known::Option, [Ty::Context]) => Ty::OptionalContext,
            (Known::Option | Known::Collection, items) => Ty::container(items, Ty::Unknown),
            (Known::Mutable, items) => Ty::container(items, Ty::Mutable),
            _ => Ty::Unknown,
        }
    }
}
