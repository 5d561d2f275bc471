//! A fault of the machine or of the course is an error, and never the learner's failure.

use std::fs;

use crate::small_course::{FIRST, SOLUTION, SmallCourse};

const CHECKS: &str = "exercises/sums/checks/double.rs";

/// No other test's remembered verdict can stand in for this one's.
fn solved_course() -> SmallCourse {
    let course = SmallCourse::new();
    course.write(FIRST, format!("{SOLUTION}// {:?}", course.path("")));
    course
}

#[track_caller]
fn is_an_error(course: &SmallCourse, cause: &str) {
    for command in ["check double", "check double --json", "list"] {
        let run = course.run(command);
        run.shows(2, &["error: cannot grade sums/double", cause]);
        assert!(
            !run.text.contains("FAIL") && !run.text.contains("unsolved"),
            "{}",
            run.text
        );
    }
}

#[test]
fn checks_that_do_not_compile_link_or_run_are_not_blamed_on_the_answer() {
    for (body, cause) in [
        ("doubles(oops)", "cannot find value `oops`"),
        (
            "unsafe extern { safe fn absent(); } absent(); doubles(3)",
            "linking with",
        ),
        ("std::fs::read(\"absent\").unwrap(); doubles(3)", "NotFound"),
        ("std::process::abort()", "the process"),
    ] {
        let course = solved_course();
        course.write(CHECKS, course.read(CHECKS).replace("doubles(3)", body));
        is_an_error(&course, cause);
    }
}

#[test]
fn a_library_that_was_taken_out_of_the_manifest_is_named() {
    let course = solved_course();
    let about = "exercises/sums/checks/double.toml";
    course.write(about, course.read(about) + "given = ['tokio']");
    is_an_error(&course, "exercises/Cargo.toml lacks `tokio`");
}

#[test]
fn a_link_error_of_the_answers_own_is_its_failure() {
    let course = SmallCourse::new();
    let body = "unsafe extern { safe fn absent(); } absent(); n";
    course.write(FIRST, SOLUTION.replace("n * 2", body));
    course
        .run("check double")
        .shows(1, &["FAIL  sums/double  compile", "absent"]);
}

/// The limit on a file's size stands for a full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_is_named_wherever_it_strikes() {
    // Before the checks are copied, while rustc writes, and while the linker does.
    for blocks in [1, 8, 200] {
        let course = SmallCourse::bare();
        course.run("check twice").shows(1, &[]);
        course.write(FIRST, SOLUTION);
        let run = course.run_after(&format!("trap '' XFSZ; ulimit -f {blocks}"), "check double");
        run.shows(2, &["File too large"]);
        course.run("check double").shows(0, &[]);
    }
}

#[cfg(unix)]
#[test]
fn grading_needs_no_temporary_folder() {
    let course = solved_course();
    course.run("check twice").shows(1, &[]);
    course
        .run_after("export TMPDIR=/no/such/folder", "check double")
        .shows(0, &[]);
}

#[test]
fn libraries_whose_metadata_is_only_in_a_file_of_its_own_are_loaded() {
    let course = SmallCourse::bare();
    course.write(FIRST, SOLUTION);
    let mut check = course.command("check double");
    check
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTFLAGS", "-Zembed-metadata=no");
    crate::small_course::Run::of(&mut check).shows(0, &["1 of 1 solved"]);
}

#[test]
fn a_damaged_library_is_not_blamed_on_the_line_that_names_it() {
    let course = SmallCourse::bare();
    course.run("check").shows(1, &[]);
    let about = "exercises/sums/checks/double.toml";
    course.write(about, course.read(about) + "given = ['grader']");
    course.write(FIRST, format!("{SOLUTION} pub use grader::serve;"));
    for entry in fs::read_dir(course.path("target/course/deps")).unwrap() {
        let path = entry.unwrap().path();
        if path
            .file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with("libgrader")
        {
            let time = path.metadata().unwrap().modified().unwrap();
            fs::File::create(&path).unwrap().set_modified(time).unwrap();
        }
    }
    is_an_error(&course, "grader");
}
