//! `unused-context`.

use syn::spanned::Spanned;

use crate::check::{Parameter, Walk, bound_name};
use crate::names::Ty;
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "unused-context",
    reports: "a context parameter that is never used or passed on",
    page: "antipatterns/optional",
    is_default: true,
    explanation: "
The signature promises that the call can be stopped, and the body does not keep the promise.",
    bug: "
async fn stock(ctx: &Context) {
    query().await;
}",
    repair: "
async fn stock(ctx: &Context) -> Result<(), Error> {
    ctx.run(query()).await
}",
};

impl Walk<'_> {
    pub fn check_used(&mut self, parameter: &Parameter) {
        let is_used = |variable| self.body.variables.is_used(variable);
        if !parameter.ty.is_signal() || parameter.variable.is_some_and(is_used) {
            return;
        }
        let name = bound_name(&parameter.written.pat).unwrap_or("_".into());
        // With nothing to wait for or to pass it to, ignoring it on purpose is right.
        if name.starts_with('_') && self.body.calls + self.body.flow.waits == 0 {
            return;
        }
        // A token is often handed to every part of a service, whether or not it has a wait to stop.
        let is_waived = parameter.ty == Ty::Token && name.starts_with('_');
        self.report_assuming(
            is_waived.then_some("it has a long wait, which no caller races against the token"),
            &RULE,
            parameter.written.pat.span(),
            format!("`{name}` is never used, yet callers believe that it can stop this function"),
            match parameter.ty {
                Ty::Token => "pass it on, wait under its `run_until_cancelled`, or remove it",
                _ => "pass it on, wait under its `run`, or remove it",
            },
        );
    }
}
