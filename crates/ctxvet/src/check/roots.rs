//! `fresh-root` and `todo-context`.

use syn::spanned::Spanned;

use super::Walk;
use crate::names::Ty;
use crate::rule::Rule;

impl Walk<'_> {
    pub(super) fn check_root(&mut self, path: &syn::ExprPath, owner: Ty) {
        let (Ty::Context, Some(function)) = (owner, path.path.segments.last()) else {
            return;
        };
        let given = self.body.given_context.clone();
        if let (true, Some(ctx)) = (function.ident == "background", &given) {
            self.report(
                Rule::FreshRoot,
                path.span(),
                format!("a fresh root loses the cancellation, deadline and values of `{ctx}`"),
                format!("use `{ctx}`, or `{ctx}.without_cancel()` for work that must outlive it"),
            );
        } else if function.ident == "todo" && !self.place.in_tests {
            self.report(
                Rule::TodoContext,
                path.span(),
                "`Context::todo()` stands in for a context that was never passed down",
                given.map_or(
                    "take `ctx: &Context` from the caller, or use `background()` at the top".into(),
                    |ctx| format!("use `{ctx}`, which this function was given"),
                ),
            );
        }
    }
}
