use super::Source;

/// `time` stands for a crate that the learner has added.
fn refused(answer: &str) -> Option<String> {
    let about = "title = ''\nhints = []\ngiven = ['textbook::Signal']\n\
                 withheld = { items = ['tokio_util::sync::CancellationToken', 'tokio::sync::watch'], why = '' }";
    let crates = [
        "tokio",
        "tokio_util",
        "futures",
        "textbook",
        "ctxtree",
        "time",
    ];
    let lesson = Source::parse(answer).refusal(&crates, &toml::from_str(about).unwrap());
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
        ("pub mod helper;", "`mod helper;`"),
        ("use time::Date;", "`time::Date`"),
        ("use std::time; fn f() -> ::time::Date {}", "`time::Date`"),
        ("fn f() { for _ in 0..ctxtree::N {} }", "`ctxtree::N`"),
        ("fn f(x: ::ctxtree::X) {}", "`ctxtree::X`"),
        ("impl ::ctxtree::T for X {}", "`ctxtree::T`"),
        ("use textbook::{self, Signal};", "`textbook`"),
        ("#[cfg(test)] mod t {} use ctxtree::X;", "`ctxtree::X`"),
        ("#[cfg(not(test))] use ctxtree::X;", "`ctxtree::X`"),
        ("#[cfg(any(test, unix))] use ctxtree::X;", "`ctxtree::X`"),
        (
            "struct S { #[cfg(test)] a: u8, b: ctxtree::X }",
            "`ctxtree::X`",
        ),
    ] {
        assert_eq!(refused(answer).as_deref(), Some(named), "{answer}");
    }
}

#[test]
fn deep_nesting_needs_no_stack() {
    let answer = format!("{}ctxtree::X{}", "(".repeat(100_000), ")".repeat(100_000));
    assert!(refused(&answer).is_some());
}

#[test]
fn a_name_is_a_crate_only_where_a_path_begins_with_it_unbound() {
    for answer in [
        "use std::time::Duration; fn f() { std::time::Instant::now(); }",
        "use std::{io, time::{Duration, Instant}};",
        "use tokio::time; fn f() { time::sleep(); }",
        "use tokio::time::{self, Instant}; use time::error::Elapsed;",
        "use tokio::{time}; use std::io as ctxtree; fn f() { ctxtree::stdin(); time::sleep() }",
        "mod time { pub fn now() {} } fn f() { time::now() }",
        "fn f(time: u8) -> u64 { x.time::<u8>(); <T>::time::<u8>(); time as u64 }",
        "fn f() -> impl Sized + use<> { let time = 1; }",
    ] {
        assert_eq!(refused(answer), None, "{answer}");
    }
}

#[test]
fn an_answers_own_tests_are_left_out_and_every_line_stays() {
    for tests in [
        "#[cfg(test)]\nmod tests { use ctxtree::X; #[tokio::test] async fn é() {} }",
        "/// Mine.\n#[allow(unused)] #[cfg(all(unix, test))] pub(crate) mod tests { use crate::X; }",
        "#[cfg(test)] use ctxtree::{A, B};",
        "#[cfg(test)] mod tests;",
        "#[cfg(test)] const X: ctxtree::X = ctxtree::X { a: 1 }.b();",
        "#[cfg(test)] const fn f<A, B>() { ctxtree::f() }",
        "#[test] fn t() { ctxtree::f() }",
        "#[tokio::test(start_paused = true)] async fn t() { ctxtree::f() }",
    ] {
        let answer = format!("/* é */ fn a() {{}}\nmod m {{\n{tests}\n}}\n{tests}\nfn b() {{}}");
        assert_eq!(refused(&answer), None, "{answer}");
        let text = Source::parse(&answer).text;
        assert_eq!(text.lines().count(), answer.lines().count());
        let words = Vec::from_iter(text.split_whitespace()).join(" ");
        assert_eq!(words, "/* é */ fn a() {} mod m { } fn b() {}");
    }
}

#[test]
fn the_real_clock_is_found_under_any_name_and_tokios_is_not() {
    for (imports, call, clock) in [
        ("", "std::time::Instant::now()", Some("Instant")),
        (
            "use std::time::{Duration, Instant};",
            "Instant::now()",
            Some("Instant"),
        ),
        (
            "use std::time::Instant as Moment;",
            "Moment::now()",
            Some("Instant"),
        ),
        (
            "use std::{time::{self}};",
            "time::SystemTime::now()",
            Some("SystemTime"),
        ),
        ("use std::time::*;", "Instant::now()", Some("Instant")),
        ("use std::thread::sleep;", "sleep(d)", Some("thread::sleep")),
        (
            "use std::time::*; use tokio::time::Instant;",
            "Instant::now()",
            None,
        ),
        (
            "use tokio::time::{self, sleep};",
            "time::Instant::now(); sleep(d)",
            None,
        ),
        ("use std::thread::sleep;", "x.sleep()", None),
        ("#[test] fn t() { std::time::Instant::now(); }", "", None),
    ] {
        let hint = Source::parse(&format!("{imports} fn f() {{ {call} }}")).real_clock();
        let named = hint.and_then(|hint| hint.split('`').nth(1));
        assert_eq!(named.is_some(), clock.is_some(), "{imports} {call}");
        assert!(
            named
                .unwrap_or_default()
                .ends_with(clock.unwrap_or_default())
        );
    }
}

#[test]
fn of_the_tools_only_what_is_withheld_is_refused_under_any_name() {
    for (answer, is_refused) in [
        (
            "use futures::prelude::*; use tokio_util::task::AbortOnDropHandle;",
            false,
        ),
        ("use tokio_util::sync::*; fn f(_: PollSender<u8>) {}", false),
        (
            "use tokio::sync::*; struct watch; use std::io as watch; fn f() { watch::stdin() }",
            false,
        ),
        (
            "use tokio_util::sync::CancellationToken as T; struct S(T);",
            true,
        ),
        (
            "use tokio_util::sync::*; struct S(CancellationToken);",
            true,
        ),
        (
            "use tokio_util::*; struct S(sync::CancellationToken);",
            true,
        ),
        (
            "use tokio::sync; use sync::watch::Sender; struct S(Sender<u8>);",
            true,
        ),
        ("use tokio::sync::watch::*;", true),
        ("fn f() { ::tokio::sync::watch::channel(1) }", true),
    ] {
        assert_eq!(refused(answer).is_some(), is_refused, "{answer}");
    }
}
