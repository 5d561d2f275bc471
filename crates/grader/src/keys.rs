//! Finds out whether other code can store a value under one of an answer's keys.

use crate::source::{Source, Type};
use crate::{Outcome, ensure};

/// Children of a context that carry a value, bare or in one of std's wrappers, each with the name
/// of the type that it was stored under. Any code can name those types.
///
/// Takes the context, the name of the value's type, and the value. It is a macro so that it fits
/// any context with a `with_value`.
#[macro_export]
macro_rules! bystanders {
    ($ctx:expr, $name:expr, $value:expr) => {{
        use ::std::sync::Arc;
        let (ctx, name, value) = ($ctx, $name, $value);
        let copy = || value.clone();
        vec![
            (name.to_owned(), ctx.with_value(copy())),
            (format!("Option<{name}>"), ctx.with_value(Some(copy()))),
            (format!("Box<{name}>"), ctx.with_value(Box::new(copy()))),
            (format!("Arc<{name}>"), ctx.with_value(Arc::new(copy()))),
            (
                format!("Option<Box<{name}>>"),
                ctx.with_value(Some(Box::new(copy()))),
            ),
            (
                format!("Option<Arc<{name}>>"),
                ctx.with_value(Some(Arc::new(copy()))),
            ),
            (format!("Vec<{name}>"), ctx.with_value(vec![copy()])),
            (format!("({name},)"), ctx.with_value((copy(),))),
        ]
    }};
}

/// Besides the `public` types that came with the starter, the answer must use a type of its own,
/// and make none public. No run can try every type, so this reads the declarations.
pub fn are_private(source: &Source, public: &[&str]) -> Outcome {
    let mut types = in_use(source);
    types.retain(|it| !public.contains(&&*it.name));
    ensure!(
        !types.is_empty(),
        expected = "each key is a private type that your file declares",
        got = "it uses no such type",
        hint = "A rare type makes a collision unlikely. What makes one impossible?",
    );
    for Type { name, is_public } in types {
        ensure!(
            !is_public,
            expected = "they cannot name a key",
            got = "`{name}` is public",
            hint = "Who needs that type, besides the functions next to it?",
        );
    }
    Ok(())
}

/// The types that the answer mentions anywhere besides their declarations.
pub fn in_use(source: &Source) -> Vec<Type> {
    let (mut types, words) = (source.types(), source.words());
    types.retain(|it| words.iter().filter(|word| **word == it.name).count() > 1);
    types
}
