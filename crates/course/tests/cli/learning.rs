//! The commands that a learner uses.

use serde_json::{Value, json};

use crate::small_course::{ABOUT, FIRST, SECOND, SOLUTION, STARTER, SmallCourse};

#[test]
fn a_fresh_course_says_where_to_start() {
    let run = SmallCourse::new().run("check");
    run.shows(
        1,
        &["todo  sums/double", "todo  sums/twice", "0 of 2 solved"],
    );
    run.shows(1, &["Start here", "book/sums.md", FIRST, "double it"]);
}

#[test]
fn a_word_shows_every_check_and_the_lesson() {
    let course = SmallCourse::new();
    course.write(FIRST, SOLUTION.replace("* 2", "* n"));
    let expected = "ok    sums/double  two_gives_four\n\
                    FAIL  sums/double  three_gives_six\n  \
                    It was given 3.\n  \
                    expected  6\n  \
                    got       9\n  \
                    What is twice 3?\n";
    course
        .run("check doub")
        .shows(1, &[expected, "0 of 1 solved"]);
    course
        .run("check duoble")
        .shows(2, &["Did you mean `sums/double`?"]);
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let course = SmallCourse::new();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for file in [
        "book/SUMMARY.md",
        "book/sums.md",
        "exercises/starters.lock",
        "exercises/sums/checks/double.toml",
        "solutions/sums/double.rs",
        "solutions/sums/double.toml",
        SECOND,
    ] {
        course.write(file, windows(&course.read(file)));
    }
    course.write(FIRST, windows(SOLUTION));
    course
        .run("check")
        .shows(1, &["ok    sums/double", "todo  sums/twice"]);
    course.run("verify double").shows(0, &[]);
}

#[test]
fn a_verdict_follows_the_answer_and_the_checks() {
    let course = SmallCourse::new();
    for (answer, code) in [(SOLUTION, 0), (STARTER, 1), (SOLUTION, 0)] {
        course.write(FIRST, answer);
        course.run("check double").shows(code, &[]);
    }
    let checks = "exercises/sums/checks/double.rs";
    course.write(checks, course.read(checks).replace("n * 2", "n * 3"));
    course.run("check double").shows(1, &[]);
}

#[test]
fn an_exercise_for_another_system_is_skipped_and_blocks_nothing() {
    let course = SmallCourse::new();
    let other = if cfg!(windows) { "unix" } else { "windows" };
    let about = format!("{ABOUT}needs = \"{other}\"");
    course.write("exercises/sums/checks/double.toml", about);
    course.run("hint").shows(0, &["sums/twice"]);
    course.write(SECOND, SOLUTION);
    let parts = [
        "skip  sums/double  it runs only on",
        "1 of 1 solved, 1 skipped",
    ];
    course.run("check").shows(0, &parts);
}

#[test]
fn the_list_comes_as_json() {
    let course = SmallCourse::new();
    course.write(FIRST, SOLUTION);
    let text = course.run("list --json").shows(0, &[]).text.clone();
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let rows = values.next().unwrap().unwrap();
    let first = json!({
        "id": "sums/double",
        "chapter": "sums",
        "file": FIRST,
        "solution": "solutions/sums/double.rs",
        "status": "solved",
    });
    assert_eq!((&rows[0], &rows[1]["status"]), (&first, &json!("unsolved")));
}

#[test]
fn hints_come_one_at_a_time() {
    let course = SmallCourse::new();
    let first = course.run("hint");
    assert!(
        !first
            .shows(0, &["sums/double", "A nudge."])
            .text
            .contains("Nearly")
    );
    for _ in 0..2 {
        course
            .run("hint double")
            .shows(0, &["Hint 2 of 2  Nearly the answer."]);
    }
    assert!(!course.run("hint twice").text.contains("Nearly"));
}

#[test]
fn a_demo_runs_as_the_learner_left_it() {
    let course = SmallCourse::new();
    let file = "book/demos/sums/hello.rs";
    course.write(file, "fn main() { println!(\"{}\", 6 * 7); }");
    course.run("demo hello").shows(0, &["42"]);
    course.write(file, "fn main() { oops }");
    course
        .run("demo sums/hello")
        .shows(1, &["cannot find value `oops`", file]);
    course
        .run("demo hallo")
        .shows(2, &["Did you mean `sums/hello`?"]);
}

#[test]
fn what_a_passing_answer_prints_is_shown_without_colour_codes() {
    let course = SmallCourse::new();
    let body = r#"println!("\x1b[31mgiven {n}\x1b[0m"); n * 2"#;
    course.write(FIRST, SOLUTION.replace("n * 2", body));
    for _remembered in 0..2 {
        let shown = "ok    sums/double  three_gives_six\n  > given 3\n";
        course.run("check double").shows(0, &[shown]);
    }
    course.write(
        FIRST,
        SOLUTION.replace("n * 2", &body.replace("n * 2", r#"panic!("\x1b[1mno")"#)),
    );
    let json = course.run("check double --json");
    assert!(!json.shows(1, &[r#""given 2\n""#]).text.contains("001b"));
}

#[test]
fn an_answers_own_tests_are_not_graded_and_can_be_run() {
    let course = SmallCourse::new();
    let tests = "#[cfg(test)] mod tests { use super::*; use grader::scene;
        #[test] fn sound() { assert_eq!(double(4), 8) } #[test] fn unsound() { panic!() } }";
    course.write(FIRST, format!("{SOLUTION}{tests}"));
    course.run("check double").shows(0, &[]);
    course.run("test double").shows(1, &["1 passed; 1 failed"]);
    course
        .run("test double -- --skip unsound")
        .shows(0, &["1 passed; 0 failed"]);
}

#[test]
fn an_answer_in_two_files_hears_that_it_must_be_one() {
    let course = SmallCourse::new();
    course.write("exercises/sums/helper.rs", "");
    course.write(FIRST, format!("{SOLUTION}mod helper;"));
    course
        .run("check double")
        .shows(1, &["the answer is one file", "`mod helper;`"]);
}

#[test]
fn a_crate_that_the_course_lacks_is_named_with_those_that_it_has() {
    let course = SmallCourse::new();
    for mention in [
        "use rand::Rng;",
        "extern crate rand;",
        "fn f() { rand::random() }",
    ] {
        course.write(FIRST, format!("{SOLUTION}{mention}"));
        course
            .run("check double")
            .shows(1, &["The course has no crate `rand`", "`tokio_util`"]);
    }
}
