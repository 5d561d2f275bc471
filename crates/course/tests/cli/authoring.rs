//! `verify` and `refresh` notice each way in which a course can be wrong.

use crate::small_course::{ABOUT, FIRST, SOLUTION, STARTER, SmallCourse, VARIANTS};

#[test]
fn verify_neither_reads_nor_writes_the_learners_file() {
    let course = SmallCourse::new();
    course.write(FIRST, "half an answer");
    course.run("verify").shows(0, &["2 passed, 0 failed"]);
    assert_eq!(course.read(FIRST), "half an answer");
}

#[test]
fn verify_finds_each_flaw() {
    let variants = "solutions/sums/double.toml";
    let lock = |starter: &str| format!("\"sums/double\" = {starter:?}");
    for (file, content, problem) in [
        (
            "exercises/starters.lock",
            lock(SOLUTION),
            "the starter must compile and fail",
        ),
        (
            "exercises/starters.lock",
            lock("oops"),
            "the starter must compile and fail",
        ),
        (
            "solutions/sums/double.rs",
            SOLUTION.replace("* 2", "* 2 + 1"),
            "the solution must pass",
        ),
        (
            variants,
            VARIANTS.replace("* n", "+ n"),
            "`square` must fail `three_gives_six` first",
        ),
        (
            variants,
            VARIANTS.replace("* n", "* 9"),
            "`square` must fail `three_gives_six` first",
        ),
        (
            "solutions/sums/double.rs",
            SOLUTION.replace("pub fn", "// BUG: orphan\npub fn"),
            "must differ only in the marks, but line 1 of the starter",
        ),
        (variants, VARIANTS.replace("n + n", "n"), "`sum` must pass"),
        (variants, String::new(), "two known-wrong answers"),
        (
            "exercises/sums/checks/double.toml",
            format!("{ABOUT}withheld = {{ items = ['tokio::sync::Notify'], why = '' }}"),
            "must say that `tokio::sync::Notify` is withheld",
        ),
        (
            "exercises/sums/checks/double.toml",
            format!("{ABOUT}given = ['grader::misspelt']"),
            "`pub use grader::misspelt;` must name only what exists",
        ),
    ] {
        let course = SmallCourse::new();
        course.write(file, content);
        course.run("verify double").shows(1, &[problem]);
    }
}

#[test]
fn verify_grades_answers_under_the_starters_top_comment() {
    let course = SmallCourse::new();
    let starter = format!("//! Double it.\n//! Use no table.\n\n{STARTER}");
    let lock = format!("\"sums/double\" = {starter:?}");
    course.write("exercises/starters.lock", lock);
    course.run("verify double").shows(0, &[]);

    let checks = "exercises/sums/checks/double.rs";
    let naive = r#"assert!(!include_str!("../double.rs").contains("table")); doubles(3)"#;
    course.write(checks, course.read(checks).replace("doubles(3)", naive));
    course
        .run("verify double")
        .shows(1, &["the solution must pass", "`sum` must pass"]);
}

#[test]
fn an_edit_that_no_longer_fits_is_an_error() {
    let course = SmallCourse::new();
    course.write(
        "solutions/sums/double.rs",
        SOLUTION.replace("n * 2", "2 * n"),
    );
    course
        .run("verify double")
        .shows(2, &["double.toml", "occurs 0 times"]);
}

#[test]
fn refresh_check_finds_what_is_stale_and_changes_nothing() {
    let course = SmallCourse::new();
    let (demo, output) = ("book/demos/sums/hello.rs", "book/demos/sums/hello.out");
    course.write(demo, "fn main() { println!(\"old\"); }");
    course.run("refresh").shows(0, &[]);
    course.run("refresh --check").shows(0, &[]);

    course.write(demo, "fn main() { println!(\"new\"); }");
    course.write(FIRST, format!("// Reworded.\n{STARTER}"));
    course
        .run("refresh --check")
        .shows(1, &[output, "exercises/starters.lock"]);
    assert_eq!(course.read(output), "old\n");
}

#[test]
fn a_programs_text_is_recorded_only_together_with_its_output() {
    let course = SmallCourse::new();
    let recorded = "book/demos/recorded.lock";
    let write = |word: &str| {
        for name in ["one", "two"] {
            course.write(
                &format!("book/demos/sums/{name}.rs"),
                format!("fn main() {{}} // {word} {name}"),
            );
        }
    };
    write("old");
    course.run("refresh").shows(0, &[]);
    write("new");
    course.run("refresh one").shows(0, &[]);
    let text = course.read(recorded);
    assert!(
        text.contains("new one") && text.contains("old two"),
        "{text}"
    );
    course.run("refresh --check").shows(1, &[recorded]);
}

#[test]
fn a_program_must_succeed_unless_it_must_be_rejected() {
    let course = SmallCourse::new();
    let rejected = "book/demos/sums/nil_rejected.rs";
    course.write(rejected, "fn main() { let _: u8 = None; }");
    course.run("refresh").shows(0, &[]);
    let recorded = course.read("book/demos/sums/nil_rejected.out");
    assert_eq!(recorded, "error[E0308]: mismatched types\n");

    course.write("book/demos/sums/boom.rs", "fn main() { panic!() }");
    course.run("refresh boom").shows(2, &["boom.rs failed"]);
    course.write(rejected, "fn main() {}");
    course.run("refresh nil").shows(2, &["must not"]);
}
