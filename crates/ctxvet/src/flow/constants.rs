//! The constants of a file that are numbers or durations.

use std::collections::HashMap;

use syn::visit::Visit;
use syn::{BinOp, Expr, Lit};

use crate::names::{ItemPath, name};

/// By name. A duration is in milliseconds, and a name with several values has none.
#[derive(Default)]
pub struct Constants(HashMap<String, Option<u64>>);

impl Constants {
    pub fn of(syntax: &syn::File) -> Constants {
        let mut constants = Constants::default();
        constants.visit_file(syntax);
        constants
    }

    pub fn get(&self, name: &str) -> Option<u64> {
        *self.0.get(name)?
    }

    fn add(&mut self, ident: &syn::Ident, value: &Expr) {
        let value = self.evaluate(value);
        let known = self.0.entry(name(ident)).or_insert(value);
        *known = known.filter(|&it| Some(it) == value);
    }

    fn evaluate(&self, value: &Expr) -> Option<u64> {
        match value {
            Expr::Lit(it) if let Lit::Int(number) = &it.lit => number.base10_parse().ok(),
            Expr::Path(it) => self.get(ItemPath::of(&it.path).last()),
            Expr::Binary(it) if matches!(it.op, BinOp::Mul(_)) => self
                .evaluate(&it.left)?
                .checked_mul(self.evaluate(&it.right)?),
            Expr::Call(it) if let Expr::Path(callee) = &*it.func => {
                let unit = milliseconds_in(ItemPath::of(&callee.path).last())?;
                self.evaluate(it.args.first()?)?.checked_mul(unit)
            }
            _ => None,
        }
    }
}

/// The unit of one of `Duration`'s constructors.
pub fn milliseconds_in(constructor: &str) -> Option<u64> {
    match constructor {
        "from_millis" => Some(1),
        "from_secs" => Some(1000),
        "from_mins" => Some(60_000),
        _ => None,
    }
}

impl Visit<'_> for Constants {
    fn visit_item_const(&mut self, it: &syn::ItemConst) {
        self.add(&it.ident, &it.expr);
    }

    fn visit_impl_item_const(&mut self, it: &syn::ImplItemConst) {
        self.add(&it.ident, &it.expr);
    }

    fn visit_expr(&mut self, _: &Expr) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_signature(&mut self, _: &syn::Signature) {}
}
