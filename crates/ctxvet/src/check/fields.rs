//! `context-in-struct`.

use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::{Attribute, Field};

use super::Walk;
use crate::names::Ty;
use crate::rule::Rule;

impl Walk<'_> {
    pub(super) fn check_fields<'f>(
        &mut self,
        owner: &Ident,
        attributes: &[Attribute],
        fields: impl IntoIterator<Item = &'f Field>,
    ) {
        if self.may_keep_context(owner, attributes) {
            return;
        }
        for field in fields {
            let ty = self.written_type(&field.ty);
            self.check_optional(&field.ty, ty);
            if ty.has_context() {
                self.report(
                    Rule::ContextInStruct,
                    field.ty.span(),
                    format!("`{owner}` may outlive the context that it stores"),
                    "remove the field, and take `ctx: &Context` in each method that needs one",
                );
            }
        }
    }

    /// A future, a stream or a guard is one call. A type with a guard owns the context it keeps.
    fn may_keep_context(&self, owner: &Ident, attributes: &[Attribute]) -> bool {
        let Ty::Record(id) = self.prefix_type(&owner.clone().into(), 1) else {
            return true;
        };
        let name = owner.to_string();
        let is_pinned = |it: &Attribute| it.path().is_ident("pin_project");
        self.index.is_short_lived(id)
            || self.index.has_field(id, Ty::has_guard)
            || attributes.iter().any(is_pinned)
            || ["Future", "Stream", "Guard"]
                .iter()
                .any(|it| name.ends_with(it))
    }
}
