//! Keeps an answer to the finished parts that its exercise gives it.
//!
//! It stops a learner from skipping the lesson by accident or by an editor's auto-import. It is
//! no sandbox.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::verdict::Lesson;

/// `crates` are all that the compiler will be offered, since the checks need them.
pub fn check(answer: &str, crates: &[&str], given: &[String]) -> Result<(), Box<Lesson>> {
    // rustc explains text that is not even tokens.
    let Ok(tokens) = answer.parse::<TokenStream>() else {
        return Ok(());
    };
    let mut groups = vec![(tokens, false)];
    while let Some((group, in_module)) = groups.pop() {
        let tokens = Vec::from_iter(group);
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            match token {
                TokenTree::Group(inner) => {
                    let opens_module = matches!(before, [.., word, _] if is(word, "mod"));
                    groups.push((inner.stream(), in_module || opens_module));
                    if is_path_attribute(before, inner) {
                        return Err(refusal("#[path]", given).into());
                    }
                }
                TokenTree::Ident(name) => {
                    let name = name.to_string();
                    let name = name.trim_start_matches("r#");
                    let is_outside = crates.contains(&name)
                        || name == "crate"
                        || (name == "super" && !in_module);
                    let used = if name == "include" && after.first().is_some_and(|t| is(t, "!")) {
                        vec!["include!".to_owned()]
                    } else if is_outside {
                        paths_from(name, before, after)
                    } else {
                        continue;
                    };
                    let is_given =
                        |path: &str| given.iter().any(|part| part == name || part == path);
                    if let Some(path) = used.iter().find(|path| !is_given(path)) {
                        return Err(refusal(path, given).into());
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }
    Ok(())
}

/// The paths that begin at this mention of `name`, to their second segment. There are none if
/// it is only a variable or a field.
fn paths_from(name: &str, before: &[TokenTree], after: &[TokenTree]) -> Vec<String> {
    let path = |item: &TokenTree| format!("{name}::{item}");
    match (before, after) {
        (_, [a, b, next, ..]) if is(a, ":") && is(b, ":") => match next {
            TokenTree::Group(list) => Vec::from_iter(list.stream())
                .split(|token| is(token, ","))
                .filter_map(|item| item.first().map(path))
                .collect(),
            item => vec![path(item)],
        },
        ([.., word], _) if is(word, "use") || is(word, "crate") => vec![name.to_owned()],
        (_, [word, ..]) if is(word, "as") => vec![name.to_owned()],
        _ => Vec::new(),
    }
}

fn is_path_attribute(before: &[TokenTree], group: &proc_macro2::Group) -> bool {
    let first = group.stream().into_iter().next();
    group.delimiter() == Delimiter::Bracket
        && before.last().is_some_and(|token| is(token, "#"))
        && first.is_some_and(|token| is(&token, "path"))
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}

fn refusal(path: &str, given: &[String]) -> Lesson {
    let allowed: String = given.iter().map(|part| format!(", `{part}`")).collect();
    Lesson::new(
        &format!("it uses only `std`{allowed}"),
        format!("it uses `{path}`"),
        "The rest is what this exercise has you write. Did your editor add an import?",
    )
}

#[cfg(test)]
mod tests {
    fn refused(answer: &str) -> Option<String> {
        let given = ["tokio".to_owned(), "textbook::Signal".to_owned()];
        let lesson = super::check(answer, &["tokio", "textbook", "ctxtree"], &given).err();
        lesson.map(|lesson| lesson.got.replace("it uses ", ""))
    }

    #[test]
    fn given_parts_and_innocent_mentions_pass() {
        for answer in [
            "use tokio::{select, time::*}; use textbook::Signal as S;",
            "use textbook::{Signal,}; fn f() { textbook::Signal::default(); }",
            "// ctxtree::Context\n/// textbook::Node\nconst A: &str = \"ctxtree::Context\";",
            "struct S { ctxtree: u8 } pub(crate) fn f(textbook: u8, path: u8) { [path]; }",
            "mod inner { use super::*; fn f() { super::g() } }",
            "fn unclosed( {",
        ] {
            assert_eq!(refused(answer), None, "{answer}");
        }
    }

    #[test]
    fn comments_and_quoted_text_are_not_code() {
        let code = "use ctxtree::Context; use crate::X; #[path = x] mod x; include!(x);";
        for place in [
            "// @",
            "/// @\nfn f() {}",
            "//! @",
            "/* @ */",
            "/** @ */ fn f() {}",
            "mod m { /*! @ */ }",
            "#![doc = \"@\"]",
            "m!(\"@\", r#\"@\"#, b\"@\", c\"@\");",
        ] {
            let answer = place.replace('@', code);
            assert_eq!(refused(&answer), None, "{answer}");
            assert!(refused(&format!("{answer}\n{code}")).is_some(), "{answer}");
        }
    }

    #[test]
    fn every_way_to_another_part_is_refused() {
        for (answer, named) in [
            ("pub use ctxtree::Context;", "`ctxtree::Context`"),
            ("use textbook::{Signal, Node};", "`textbook::Node`"),
            ("use textbook::*;", "`textbook::*`"),
            ("use {textbook as t};", "`textbook`"),
            ("extern crate ctxtree;", "`ctxtree`"),
            (
                "fn f() { m!(::r#ctxtree::Context::todo()) }",
                "`ctxtree::Context`",
            ),
            ("use super::Node;", "`super::Node`"),
            ("mod inner { use crate::Node; }", "`crate::Node`"),
            ("#[path = \"x.rs\"] mod x;", "`#[path]`"),
            ("include!(\"x.rs\");", "`include!`"),
        ] {
            assert_eq!(refused(answer).as_deref(), Some(named), "{answer}");
        }
    }

    #[test]
    fn deep_nesting_needs_no_stack() {
        let answer = format!("{}ctxtree::X{}", "(".repeat(100_000), ")".repeat(100_000));
        assert!(refused(&answer).is_some());
    }
}
