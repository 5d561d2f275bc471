use grader::source::Source;

fn is_public(code: &str) -> bool {
    let types = Source::new(code).types();
    let [key] = &types[..] else {
        panic!("{code} declares {types:?}")
    };
    assert_eq!(key.name, "Key");
    key.is_public
}

#[test]
fn comments_and_strings_hold_no_code() {
    let source =
        Source::new("// a\n/* b /* c */ d */\n/// e\nfn f() { g(\"h // \", r#\"i\"#); j }");
    assert!(["f", "g", "j"].iter().all(|word| source.has(word)));
    assert!(!"abcdehi".chars().any(|word| source.has(&word.to_string())));
}

#[test]
fn no_kind_of_comment_leaves_a_trace() {
    let code = "@ mod m { @ fn f(@ a: u8) { @ g(a, 1) } }";
    let bare = Source::new(&code.replace('@', "")).words();
    for comment in [
        "// RwLock\n",
        "/// RwLock\n",
        "//! RwLock\n//! std::sync::Mutex;\n",
        "/* RwLock */",
        "/** RwLock */",
        "/*! RwLock */",
        "#[doc = \"RwLock\"]",
        "#![doc = \"RwLock\"]",
    ] {
        let words = Source::new(&code.replace('@', comment)).words();
        assert_eq!(words, bare, "{comment}");
    }
}

#[test]
fn no_kind_of_quoted_text_is_kept() {
    for text in [
        r#""RwLock""#,
        r##"r#"RwLock"#"##,
        r#"b"RwLock""#,
        r#"br"RwLock""#,
        r#"c"RwLock""#,
        "';'",
        "b';'",
    ] {
        let source = Source::new(&format!("#[must_use = {text}] f([{text}, 7, doc])"));
        let code = source.words().concat();
        assert_eq!(code, r#"#[must_use=""]f(["",7,doc])"#, "{text}");
    }
}

#[test]
fn a_type_is_public_by_every_way_out() {
    for code in [
        "pub struct Key;",
        "#[derive(Clone)] pub\nenum Key {}",
        "pub(crate) struct Key(u8);",
        "pub mod a { pub(super) struct Key; }",
        "mod a { pub struct Key; } pub use a::{Key as K};",
        "mod a { pub struct Key; } pub type K = a::Key;",
    ] {
        assert!(is_public(code), "{code}");
    }
}

#[test]
fn a_type_with_no_way_out_is_private() {
    for code in [
        "pub fn f() {} struct Key(pub u8);",
        "pub(self) struct Key;",
        "pub mod a { struct Key; }",
        "mod a { pub mod b { pub struct Key; } } use a::b::Key;",
        "pub fn f() { pub struct Key; }",
    ] {
        assert!(!is_public(code), "{code}");
    }
}

#[test]
fn calls_are_followed_and_namesakes_are_not() {
    let source = Source::new(
        "trait T { fn start(); } fn unused() { no }
         fn start(unused: u8) { self.method(unused); generic::<u8>(); start() }
         impl S { fn method(&self) { one } }
         mod m { fn generic<T>() { start(); two } }",
    );
    let reached = source.reached_from("start");
    assert!(reached.has("one") && reached.has("two") && !reached.has("no"));
    assert!(source.reached_from("absent").words().is_empty());
}

#[test]
fn file_wide_types_are_those_that_any_module_can_reach() {
    let source = Source::new(
        "struct A; mod m { pub enum B {} struct Own; mod n { pub struct Inner; } }
         pub mod p { pub(super) struct C; } fn f() { struct Local; }",
    );
    assert_eq!(source.file_wide_types(), ["A", "B", "C"]);
}
