//! One walk over a file, which keeps track of scopes and types and asks each rule at its place.
//!
//! A type is known only where the source spells it out or it follows from a known call. All else
//! is `Ty::Unknown`, about which no rule says anything.

mod calls;
mod expressions;
mod signatures;
mod variables;

use std::mem;

use proc_macro2::Span;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Generics, Item, Stmt};

use crate::finding::Finding;
use crate::names::{Index, ScopeId, Shape, Ty, TypeParameters, is_conditional, is_for_tests};
use crate::rule::Rule;
use crate::rules::unchecked_loop::Flow;
use signatures::Author;
pub use signatures::{Parameter, bound_name};
use variables::Variables;

pub fn file(syntax: &syn::File, index: &Index, top: ScopeId) -> Vec<Finding> {
    let mut walk = Walk {
        index,
        top,
        place: Place {
            scope: Some(top),
            in_tests: index.is_test_file(top),
            is_conditional: false,
            own_type: Ty::Unknown,
            in_trait_impl: false,
            macro_level: 0,
        },
        parameters: TypeParameters::default(),
        body: Body::default(),
        findings: Vec::new(),
    };
    walk.visit_file(syntax);
    walk.findings
}

pub struct Walk<'a> {
    pub index: &'a Index<'a>,
    pub top: ScopeId,
    pub place: Place,
    pub parameters: TypeParameters,
    pub body: Body,
    pub findings: Vec<Finding>,
}

/// What the items and blocks around a point say about it.
#[derive(Clone, Copy)]
pub struct Place {
    /// `None` in a scope that the index has not seen, which is one inside a macro.
    pub scope: Option<ScopeId>,
    pub in_tests: bool,
    /// Under a `cfg` other than `test`, so it may be the twin of something that does more.
    pub is_conditional: bool,
    pub own_type: Ty,
    pub in_trait_impl: bool,
    pub macro_level: usize,
}

/// The function that is being walked.
#[derive(Default)]
pub struct Body {
    pub variables: Variables,
    /// The name and type of the first context or token among the parameters.
    pub given: Option<(String, Ty)>,
    /// The name of the innermost context parameter.
    pub given_context: Option<String>,
    /// A temporary here is used up before its statement ends.
    pub temporaries_suffice: bool,
    pub calls: usize,
    pub flow: Flow,
}

impl Walk<'_> {
    pub fn report(
        &mut self,
        rule: &'static Rule,
        at: Span,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.report_assuming(None, rule, at, message, fix);
    }

    pub fn report_assuming(
        &mut self,
        assumption: Option<&'static str>,
        rule: &'static Rule,
        at: Span,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        let mut finding = Finding::new(rule, (at.start(), at.end()), message, fix);
        finding.assumption = assumption;
        self.findings.push(finding);
    }

    pub fn written_type(&self, ty: &syn::Type) -> Ty {
        self.shape_type(&Shape::of(ty, &self.parameters))
    }

    fn shape_type(&self, shape: &Shape) -> Ty {
        match (shape, self.place.scope) {
            (Shape::Named(path, _), _) if path.segments == ["Self"] => self.place.own_type,
            (_, Some(scope)) => self.index.ty(scope, shape),
            (_, None) => Ty::Unknown,
        }
    }

    fn under<T>(&mut self, attributes: &[Attribute], walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place;
        if is_for_tests(attributes) {
            self.place.in_tests = true;
        } else {
            self.place.is_conditional |= is_conditional(attributes);
        }
        let result = walk(self);
        self.place = outer;
        result
    }

    fn item(
        &mut self,
        attributes: &[Attribute],
        generics: &Generics,
        walk: impl FnOnce(&mut Self),
    ) {
        self.parameters.enter(generics);
        let outer = mem::take(&mut self.body);
        self.under(attributes, walk);
        self.body = outer;
        self.parameters.leave();
    }

    fn enter_scope(&mut self, brace: &syn::token::Brace) {
        self.place.scope = self.index.scope_at(self.top, brace.span.open().start());
    }

    /// Returns the type of its value.
    pub fn block(&mut self, block: &Block) -> Ty {
        let outer = self.place.scope;
        if block.stmts.iter().any(|it| matches!(it, Stmt::Item(_))) {
            self.enter_scope(&block.brace_token);
        }
        let ty = self.scoped(|walk| walk.temporaries(false, |walk| walk.statements(&block.stmts)));
        self.place.scope = outer;
        ty
    }

    fn statements(&mut self, statements: &[Stmt]) -> Ty {
        let mut ty = Ty::Unknown;
        for statement in statements {
            ty = Ty::Unknown;
            match statement {
                Stmt::Local(local) => self.under(&local.attrs, |walk| walk.local(local)),
                Stmt::Item(item) => self.visit_item(item),
                Stmt::Macro(it) => self.under(&it.attrs, |walk| walk.visit_macro(&it.mac)),
                Stmt::Expr(value, None) => ty = self.expression(value),
                Stmt::Expr(value, Some(_)) => {
                    let ty = self.statement_value(value);
                    self.check_discarded(value, ty);
                }
            }
        }
        ty
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if let Some((brace, items)) = &module.content {
            self.under(&module.attrs, |walk| {
                walk.enter_scope(brace);
                items.iter().for_each(|item| walk.visit_item(item));
            });
        }
    }

    fn visit_item_fn(&mut self, it: &syn::ItemFn) {
        self.function(&it.attrs, &it.sig, Some(&it.block), Author::Free);
    }

    fn visit_item_impl(&mut self, it: &syn::ItemImpl) {
        self.item(&it.attrs, &it.generics, |walk| {
            walk.place.own_type = walk.written_type(&it.self_ty);
            walk.place.in_trait_impl = it.trait_.is_some();
            it.items.iter().for_each(|item| walk.visit_impl_item(item));
        });
    }

    fn visit_impl_item_fn(&mut self, it: &syn::ImplItemFn) {
        let author = match self.place.in_trait_impl {
            true => Author::Bound,
            false => Author::Free,
        };
        self.function(&it.attrs, &it.sig, Some(&it.block), author);
    }

    fn visit_item_trait(&mut self, it: &syn::ItemTrait) {
        self.item(&it.attrs, &it.generics, |walk| {
            walk.place.own_type = Ty::Unknown;
            visit::visit_item_trait(walk, it);
        });
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        self.function(&it.attrs, &it.sig, it.default.as_ref(), Author::OfTrait);
    }

    fn visit_item_struct(&mut self, it: &syn::ItemStruct) {
        self.item(&it.attrs, &it.generics, |walk| {
            walk.check_fields(&it.ident, &it.attrs, &it.fields);
        });
    }

    fn visit_item_enum(&mut self, it: &syn::ItemEnum) {
        let fields = it.variants.iter().flat_map(|variant| &variant.fields);
        self.item(&it.attrs, &it.generics, |walk| {
            walk.check_fields(&it.ident, &it.attrs, fields);
        });
    }

    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Const(syn::ItemConst { attrs, expr, .. })
            | Item::Static(syn::ItemStatic { attrs, expr, .. }) => {
                self.item(attrs, &Generics::default(), |walk| walk.visit_expr(expr));
            }
            Item::Macro(it) => self.under(&it.attrs, |walk| walk.item_macro(it)),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_block(&mut self, block: &Block) {
        self.block(block);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.expression(expression);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macro_call(call);
    }

    fn visit_attribute(&mut self, _: &Attribute) {}
}
