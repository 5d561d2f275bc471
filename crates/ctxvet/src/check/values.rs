//! `primitive-value` and `mutable-value`.

use syn::Expr;
use syn::spanned::Spanned;

use super::Walk;
use crate::names::Ty;
use crate::rule::Rule;

impl Walk<'_> {
    pub(super) fn check_value(&mut self, receiver: Ty, method: &str, value: &Expr, ty: Ty) {
        if (receiver, method) != (Ty::Context, "with_value") {
            return;
        }
        let is_mutable = |ty| ty == Ty::Mutable;
        if ty == Ty::Primitive {
            self.report(
                Rule::PrimitiveValue,
                value.span(),
                "a value's type is its key, and any other module can use this type too",
                "wrap it in a type of your own, such as `struct RequestId(u64)`",
            );
        } else if is_mutable(ty)
            || matches!(ty, Ty::Record(id) if self.index.has_field(id, is_mutable))
        {
            self.report(
                Rule::MutableValue,
                value.span(),
                "a lock or a cell in a value is state that every descendant can change",
                "derive a child with a changed copy, or pass the shared state as an argument",
            );
        }
    }
}
