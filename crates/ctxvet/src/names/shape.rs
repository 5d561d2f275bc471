//! Paths and types as they are written, in a form that can leave the parser's thread.

use std::collections::HashMap;

use syn::{GenericArgument, Generics, PathArguments, Type, TypeParamBound, WherePredicate};

use super::name;

/// Deeper parts of a type are not looked at.
const MAX_DEPTH: usize = 12;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ItemPath {
    /// It begins with `::`.
    pub is_global: bool,
    pub segments: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    Named(ItemPath, Vec<Shape>),
    Reference(Box<Shape>),
    Tuple(Vec<Shape>),
    List(Box<Shape>),
    /// What an `async fn` returns.
    Future(Box<Shape>),
    /// `dyn`, `impl` or a type parameter, with the names of its traits.
    Bounded(Vec<String>),
    Other,
}

/// The type parameters in scope, which shadow every item, each with its traits.
#[derive(Default)]
pub struct TypeParameters(Vec<HashMap<String, Vec<String>>>);

impl TypeParameters {
    pub fn enter(&mut self, generics: &Generics) {
        let declared = generics.type_params();
        let mut all = HashMap::from_iter(declared.map(|it| (name(&it.ident), traits(&it.bounds))));
        for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
            if let WherePredicate::Type(it) = predicate
                && let Type::Path(bounded) = &it.bounded_ty
                && let Some(known) = bounded
                    .path
                    .get_ident()
                    .and_then(|it| all.get_mut(&name(it)))
            {
                known.extend(traits(&it.bounds));
            }
        }
        self.0.push(all);
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    fn bounds(&self, path: &ItemPath) -> Option<&Vec<String>> {
        let first = path.segments.first().filter(|_| !path.is_global)?;
        self.0.iter().rev().find_map(|names| names.get(first))
    }
}

fn traits<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Vec<String> {
    let names = bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(it) => Some(name(&it.path.segments.last()?.ident)),
        _ => None,
    });
    let markers = ["Send", "Sync", "Unpin", "Sized", "Clone", "Debug"];
    names.filter(|it| !markers.contains(&it.as_str())).collect()
}

impl ItemPath {
    pub fn single(name: &str) -> ItemPath {
        ItemPath {
            is_global: false,
            segments: vec![name.into()],
        }
    }

    pub fn last(&self) -> &str {
        self.segments.last().map_or("", String::as_str)
    }

    pub fn of(path: &syn::Path) -> ItemPath {
        ItemPath {
            is_global: path.leading_colon.is_some(),
            segments: path.segments.iter().map(|it| name(&it.ident)).collect(),
        }
    }
}

impl Shape {
    /// The name of a type that is not a reference, and how many arguments it has.
    pub fn outermost(&self) -> Option<(&str, usize)> {
        match self {
            Shape::Named(path, arguments) => Some((path.last(), arguments.len())),
            _ => None,
        }
    }

    /// Whether it is or holds a reference or a lock's guard.
    pub fn is_borrowed(&self) -> bool {
        match self {
            Shape::Reference(_) => true,
            Shape::Named(path, inner) => {
                path.last().ends_with("Guard") || inner.first().is_some_and(Shape::is_borrowed)
            }
            _ => false,
        }
    }

    /// Whether it is `()`, or a `Result` of that.
    pub fn is_unit(&self) -> bool {
        match self {
            Shape::Tuple(parts) => parts.is_empty(),
            Shape::Named(path, inner) => {
                path.last().ends_with("Result") && inner.first().is_some_and(Shape::is_unit)
            }
            _ => false,
        }
    }

    /// The last name of each path and trait in it.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Shape::Named(path, inner) => inner
                .iter()
                .flat_map(Shape::names)
                .chain([path.last()])
                .collect(),
            Shape::Tuple(inner) => inner.iter().flat_map(Shape::names).collect(),
            Shape::Reference(it) | Shape::List(it) | Shape::Future(it) => it.names(),
            Shape::Bounded(traits) => traits.iter().map(String::as_str).collect(),
            Shape::Other => Vec::new(),
        }
    }

    pub fn mentions(&self, wanted: &impl Fn(&str) -> bool) -> bool {
        self.names().into_iter().any(wanted)
    }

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
            Type::TraitObject(it) => Shape::Bounded(traits(&it.bounds)),
            Type::ImplTrait(it) => Shape::Bounded(traits(&it.bounds)),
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
        match (parameters.bounds(&named), length) {
            (Some(traits), 1) => return Shape::Bounded(traits.clone()),
            (Some(_), _) | (_, 0) => return Shape::Other,
            _ => {}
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
