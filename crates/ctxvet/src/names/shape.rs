//! Paths and types as they are written, in a form that can leave the parser's thread.

use std::collections::HashSet;

use syn::{GenericArgument, Generics, PathArguments, Type};

use super::name;

/// Deeper parts of a type are not looked at.
const MAX_DEPTH: usize = 12;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ItemPath {
    /// It begins with `::`.
    pub is_global: bool,
    pub segments: Vec<String>,
}

#[derive(PartialEq)]
pub enum Shape {
    Named(ItemPath, Vec<Shape>),
    Reference(Box<Shape>),
    Tuple(Vec<Shape>),
    List(Box<Shape>),
    /// What an `async fn` returns.
    Future(Box<Shape>),
    Other,
}

/// The type parameters in scope, which shadow every item.
#[derive(Default)]
pub struct TypeParameters(Vec<HashSet<String>>);

impl TypeParameters {
    pub fn enter(&mut self, generics: &Generics) {
        let names = generics.type_params().map(|it| name(&it.ident));
        self.0.push(names.collect());
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    fn shadow(&self, path: &ItemPath) -> bool {
        let first = &path.segments[0];
        !path.is_global && self.0.iter().any(|names| names.contains(first))
    }
}

impl ItemPath {
    pub fn of(path: &syn::Path) -> ItemPath {
        ItemPath {
            is_global: path.leading_colon.is_some(),
            segments: path.segments.iter().map(|it| name(&it.ident)).collect(),
        }
    }
}

impl Shape {
    pub fn of(ty: &Type, parameters: &TypeParameters) -> Shape {
        Shape::at_depth(ty, parameters, 0)
    }

    /// The type that the first `length` segments of `path` name.
    pub fn of_prefix(path: &syn::Path, length: usize, parameters: &TypeParameters) -> Shape {
        Shape::named(path, length, parameters, 0)
    }

    fn at_depth(ty: &Type, parameters: &TypeParameters, depth: usize) -> Shape {
        let inner = |ty| Shape::at_depth(ty, parameters, depth + 1);
        match ty {
            _ if depth > MAX_DEPTH => Shape::Other,
            Type::Path(it) if it.qself.is_none() => {
                Shape::named(&it.path, it.path.segments.len(), parameters, depth)
            }
            Type::Paren(it) => inner(&it.elem),
            Type::Reference(it) => Shape::Reference(Box::new(inner(&it.elem))),
            Type::Tuple(it) => Shape::Tuple(it.elems.iter().map(inner).collect()),
            Type::Array(it) => Shape::List(Box::new(inner(&it.elem))),
            Type::Slice(it) => Shape::List(Box::new(inner(&it.elem))),
            _ => Shape::Other,
        }
    }

    fn named(path: &syn::Path, length: usize, parameters: &TypeParameters, depth: usize) -> Shape {
        let mut named = ItemPath::of(path);
        if length == 0 || parameters.shadow(&named) {
            return Shape::Other;
        }
        named.segments.truncate(length);
        let mut arguments = Vec::new();
        if let PathArguments::AngleBracketed(list) = &path.segments[length - 1].arguments {
            for argument in &list.args {
                if let GenericArgument::Type(ty) = argument {
                    arguments.push(Shape::at_depth(ty, parameters, depth + 1));
                }
            }
        }
        Shape::Named(named, arguments)
    }
}
