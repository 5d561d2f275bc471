//! `lost-guard`.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, Member, Pat};

use super::Walk;
use crate::names::{Guard, Ty};
use crate::rule::Rule;

impl Walk<'_> {
    /// `value;`
    pub(super) fn check_discarded(&mut self, value: &Expr, ty: Ty) {
        if let Some(call) = fresh(value) {
            self.lose(call, ty, "is not kept");
        }
    }

    /// `let pattern = value;`
    pub(super) fn check_binding(&mut self, pattern: &Pat, value: &Expr, ty: Ty) {
        // `_` moves nothing out of a variable, so only the result of a call can be lost to it.
        if fresh(value).is_none() {
            return;
        }
        match (pattern, ty) {
            (Pat::Type(it), _) => self.check_binding(&it.pat, value, ty),
            (Pat::Wild(it), _) => self.lose(it.span(), ty, "is bound to `_`"),
            (Pat::Ident(it), Ty::Undroppable) if it.ident.to_string().starts_with('_') => {
                self.never_dropped(it.ident.span());
            }
            (Pat::Tuple(it), Ty::Pair(_)) => match it.elems.last() {
                Some(Pat::Wild(last)) => self.lose(last.span(), ty, "is bound to `_`"),
                Some(Pat::Rest(last)) if it.elems.len() <= 2 => {
                    self.lose(last.span(), ty, "is left out by `..`");
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// `_ = value;` and `(ctx, _) = value;`
    pub(super) fn check_assignment(&mut self, assignment: &syn::ExprAssign, ty: Ty) {
        let target = match &*assignment.left {
            Expr::Tuple(it) => it.elems.last(),
            other => Some(other),
        };
        if let (Some(Expr::Infer(target)), Some(_)) = (target, fresh(&assignment.right)) {
            self.lose(target.span(), ty, "is assigned to `_`");
        }
    }

    /// `ctx.with_cancel().0`
    pub(super) fn check_half_taken(&mut self, field: &syn::ExprField, base: Ty) {
        if let (Ty::Pair(_), Member::Unnamed(half)) = (base, &field.member)
            && half.index == 0
            && fresh(&field.base).is_some()
            && !self.body.temporaries_suffice
        {
            self.lose(half.span, base, "is left behind by `.0`");
        }
    }

    /// `mem::forget(guard)` and `Box::leak`. An `AfterDone` is forgotten to keep it registered.
    pub(super) fn check_forgotten(&mut self, call: &syn::ExprCall, ty: Ty) {
        if matches!(ty, Ty::Guard(guard) | Ty::Pair(guard) if guard != Guard::Hook) {
            self.never_dropped(call.func.span());
        }
    }

    fn lose(&mut self, at: Span, ty: Ty, how: &str) {
        let (subject, effect) = match ty {
            Ty::Guard(Guard::Context) | Ty::Pair(Guard::Context) => {
                ("guard", "its context is cancelled at once")
            }
            Ty::Guard(Guard::Token) | Ty::Pair(Guard::Token) => {
                ("guard", "its token is cancelled at once")
            }
            Ty::Guard(Guard::Hook) => ("handle", "its callback is withdrawn at once"),
            Ty::Pair(Guard::Hook) => ("handle", "the token does not follow the context"),
            Ty::Undroppable => return self.never_dropped(at),
            _ => return,
        };
        self.report(
            Rule::LostGuard,
            at,
            format!("this {subject} {how}, so {effect}"),
            format!("bind it to a name such as `_{subject}`, which lives to the end of the block"),
        );
    }

    fn never_dropped(&mut self, at: Span) {
        self.report(
            Rule::LostGuard,
            at,
            "this guard is never dropped, so it never cancels",
            "move it into the task or the struct that the work belongs to",
        );
    }
}

/// Where `value` is made, if no variable holds it.
fn fresh(value: &Expr) -> Option<Span> {
    match value {
        Expr::MethodCall(call) => Some(call.method.span()),
        Expr::Call(call) => match &*call.func {
            Expr::Path(it) => Some(it.path.segments.last()?.ident.span()),
            _ => None,
        },
        Expr::Await(it) => Some(it.await_token.span),
        Expr::Try(it) => Some(it.question_token.span),
        Expr::Paren(it) => fresh(&it.expr),
        _ => None,
    }
}
