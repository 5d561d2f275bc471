//! `unused-context`, `context-not-first` and `optional-context`.

use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, FnArg, Pat, PatType, Signature, Stmt};

use super::Walk;
use crate::macros;
use crate::names::{Ty, name};
use crate::rule::Rule;

/// How much of a signature is its author's choice.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Free,
    /// A trait's own method. Its default body need not use what other bodies will.
    OfTrait,
    /// A trait, an ABI or whoever takes it as a callback has chosen.
    Bound,
}

struct Parameter<'a> {
    written: &'a PatType,
    ty: Ty,
    /// The number of the first variable that it binds, if it binds any.
    variable: Option<usize>,
}

impl Walk<'_> {
    pub(super) fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &Signature,
        block: Option<&Block>,
        mut author: Author,
    ) {
        if signature.abi.is_some() || self.index.is_callback(self.top, name(&signature.ident)) {
            author = Author::Bound;
        }
        self.item(attributes, &signature.generics, |walk| {
            let parameters = walk.bind_parameters(signature);
            if author != Author::Bound {
                walk.check_order(&parameters, signature.receiver().is_some());
                for parameter in &parameters {
                    walk.check_optional(&parameter.written.ty, parameter.ty);
                }
            }
            let Some(block) = block else { return };
            walk.function_body(block);
            if author == Author::Free && !walk.place.is_conditional && !is_stub(block) {
                parameters.iter().for_each(|it| walk.check_used(it));
            }
        });
    }

    pub(super) fn parameter(&mut self, pattern: &Pat, ty: Ty) {
        self.bind(pattern, ty, false);
        let name = || bound_name(pattern).unwrap_or("ctx".into());
        if ty.is_signal() && bound_name(pattern).is_some_and(|name| !name.starts_with('_')) {
            self.body.given.get_or_insert_with(|| (name(), ty));
        }
        if ty == Ty::Context {
            self.body.given_context = Some(name());
        }
    }

    pub(super) fn check_optional(&mut self, written: &syn::Type, ty: Ty) {
        if ty == Ty::OptionalContext {
            self.report(
                Rule::OptionalContext,
                written.span(),
                "an optional context lets a caller opt out of cancellation",
                "require a `&Context`; a caller that has none can pass `&Context::background()`",
            );
        }
    }

    fn bind_parameters<'s>(&mut self, signature: &'s Signature) -> Vec<Parameter<'s>> {
        let mut parameters = Vec::new();
        for input in &signature.inputs {
            let first = self.body.variables.count();
            let FnArg::Typed(written) = input else {
                (self.body.variables).declare("self".into(), self.place.own_type, first, false);
                continue;
            };
            let ty = self.written_type(&written.ty);
            self.parameter(&written.pat, ty);
            parameters.push(Parameter {
                written,
                ty,
                variable: (self.body.variables.count() > first).then_some(first),
            });
        }
        parameters
    }

    fn check_order(&mut self, parameters: &[Parameter], has_receiver: bool) {
        let is_context = |it: &&Parameter| matches!(it.ty, Ty::Context | Ty::OptionalContext);
        // `this: &Arc<Self>` stands in for `self`.
        let is_this = |it: &Parameter| bound_name(&it.written.pat).is_some_and(|it| it == "this");
        let mut rest = parameters.iter().skip_while(|it| is_this(it));
        if rest.next().is_some_and(|first| !is_context(&first))
            && let Some(late) = rest.find(is_context)
        {
            self.report(
                Rule::ContextNotFirst,
                late.written.pat.span(),
                "the context is not the first parameter",
                match has_receiver {
                    true => "move it to just after `self`",
                    false => "move it to the front",
                },
            );
        }
    }

    fn check_used(&mut self, parameter: &Parameter) {
        let is_used = |variable| self.body.variables.is_used(variable);
        if !parameter.ty.is_signal() || parameter.variable.is_some_and(is_used) {
            return;
        }
        let name = bound_name(&parameter.written.pat).unwrap_or("_".into());
        // With nothing to wait for or to pass it to, ignoring it on purpose is right.
        if name.starts_with('_') && self.body.calls + self.body.flow.waits == 0 {
            return;
        }
        self.report(
            Rule::UnusedContext,
            parameter.written.pat.span(),
            format!("`{name}` is never used, yet callers believe that it can stop this function"),
            match parameter.ty {
                Ty::Token => "pass it on, wait under its `run_until_cancelled`, or remove it",
                _ => "pass it on, wait under its `run`, or remove it",
            },
        );
    }
}

fn bound_name(pattern: &Pat) -> Option<String> {
    match pattern {
        Pat::Ident(it) => Some(name(&it.ident)),
        Pat::TupleStruct(it) => bound_name(it.elems.first()?),
        _ => None,
    }
}

fn is_stub(block: &Block) -> bool {
    let call = match block.stmts.last() {
        Some(Stmt::Macro(it)) => &it.mac,
        Some(Stmt::Expr(Expr::Macro(it), _)) => &it.mac,
        _ => return false,
    };
    ["todo", "unimplemented", "unreachable", "panic"].contains(&macros::name(call).as_str())
}
