//! Whatever an answer does, it fails alone, briefly and with the cause named.

use std::fs;

use crate::small_course::{FIRST, SECOND, SOLUTION, SmallCourse};

#[track_caller]
fn fails_alone(spoil: impl FnOnce(&SmallCourse), parts: &[&str]) {
    let course = SmallCourse::new();
    course.write(SECOND, SOLUTION);
    spoil(&course);
    let run = course.run("check");
    run.shows(
        1,
        &["FAIL  sums/double", "ok    sums/twice", "1 of 2 solved"],
    );
    run.shows(1, parts);
    assert!(run.text.lines().count() < 50, "{}", run.text);
    assert!(run.text.len() < 5000, "{}", run.text);
}

#[track_caller]
fn body_fails(body: &str, parts: &[&str]) {
    let answer = format!("pub fn double(n: u32) -> u32 {{\n{body}\n}}\n");
    fails_alone(|course| course.write(FIRST, answer), parts);
}

#[test]
fn a_syntax_error_shows_rustcs_message() {
    let place = "--> exercises/sums/double.rs:3:1";
    body_fails("n *", &["error: expected expression", place]);
}

#[test]
fn a_changed_signature_is_blamed_on_the_signature() {
    let answer = "pub fn triple() {}";
    fails_alone(|course| course.write(FIRST, answer), &["signatures"]);
}

#[test]
fn a_file_that_is_no_source_is_named_for_what_it_is() {
    let utf_16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (content, cause) in [
        (Vec::new(), "is empty"),
        ("\u{feff}\r\n".into(), "is empty"),
        (utf_16(&format!("\u{feff}{SOLUTION}")), "not UTF-8"),
        (utf_16(SOLUTION), "not UTF-8"),
        (vec![b'/'; 2 << 20], "limit of 1 MiB"),
    ] {
        fails_alone(|course| course.write(FIRST, content), &[cause]);
    }
    let remove = |course: &SmallCourse| fs::remove_file(course.path(FIRST)).unwrap();
    fails_alone(remove, &["is missing"]);
}

#[test]
fn a_panic_shows_its_place_its_message_and_what_was_printed() {
    let place = "panicked at exercises/sums/double.rs:2";
    let parts = ["It was given 2.", place, "oh no", "> so far 2"];
    body_fails(r#"println!("so far {n}"); panic!("oh no")"#, &parts);
}

#[test]
fn a_long_message_is_cut_short() {
    for piece in ["é", "word ", "line\n"] {
        let body = format!("panic!(\"start {{}}\", {piece:?}.repeat(100_000))");
        body_fails(&body, &["start", "characters)"]);
    }
}

#[test]
fn an_allowed_panic_is_shown_only_if_the_check_fails() {
    let course = SmallCourse::new();
    let checks = "exercises/sums/checks/double.rs";
    let allowing = "grader::allow_panics(); let threads";
    course.write(checks, course.read(checks).replace("let threads", allowing));
    let body = r#"let _ = std::panic::catch_unwind(|| panic!("planned")); println!("own"); n * 2"#;
    course.write(FIRST, SOLUTION.replace("n * 2", body));
    let passed = course.run("check double");
    assert!(!passed.shows(0, &["> own"]).text.contains("planned"));

    course.write(FIRST, SOLUTION.replace("n * 2", &format!("{body} + 1")));
    course.run("check double").shows(1, &["> planned", "> own"]);
}

#[test]
fn a_panic_on_another_thread_is_not_swallowed() {
    let body = r#"let _ = std::thread::spawn(|| panic!("far away")).join(); n * 2"#;
    body_fails(body, &["far away"]);
}

#[test]
fn an_endless_loop() {
    body_fails("loop {}", &["It was given 2.", "endless loop"]);
}

#[test]
fn a_deadlock() {
    let body = "let m = std::sync::Mutex::new(n); let _a = m.lock(); let _b = m.lock(); 0";
    body_fails(body, &["deadlock"]);
}

#[test]
fn a_stack_overflow() {
    body_fails("double(n) + 1", &["a stack overflow"]);
}

#[test]
fn runaway_memory() {
    let body = "let mut all = Vec::new(); loop { all.push(Vec::<u8>::with_capacity(1 << 20)) }";
    body_fails(body, &["ran out of memory"]);
}

#[test]
fn a_flood_of_output() {
    for print in ["println", "eprint"] {
        let body = format!(r#"let text = "x".repeat(999); loop {{ {print}!("{{text}}") }}"#);
        body_fails(&body, &["printed more than 4 MiB"]);
    }
}

#[test]
fn exiting_with_success_is_no_pass() {
    body_fails("std::process::exit(0)", &["exited before the check"]);
}

#[cfg(unix)]
#[test]
fn an_abort() {
    body_fails("std::process::abort()", &["aborted"]);
}

#[test]
fn an_import_that_is_not_given() {
    body_fails("grader::scene(\"\"); n * 2", &["it uses `grader::scene`"]);
}

#[cfg(unix)]
#[test]
fn a_thread_left_behind() {
    let body = "std::thread::spawn(|| loop { std::thread::park() }); n * 2";
    body_fails(body, &["1 thread left"]);
}

#[cfg(unix)]
#[test]
fn no_process_outlives_its_check() {
    use std::io::Read;
    use std::os::unix::net::UnixListener;

    for ending in ["n * 2", "std::process::abort()"] {
        let course = SmallCourse::new();
        let socket = course.path("socket");
        let listener = UnixListener::bind(&socket).unwrap();
        let answer = format!(
            "pub fn double(n: u32) -> u32 {{
                let socket = std::os::unix::net::UnixStream::connect({socket:?}).unwrap();
                let socket = std::os::fd::OwnedFd::from(socket);
                std::process::Command::new(\"sleep\").arg(\"600\").stdout(socket).spawn().unwrap();
                {ending}
            }}"
        );
        course.write(FIRST, answer);
        course.run("check double");
        listener.set_nonblocking(true).unwrap();
        let (mut held_by_sleep, _) = listener.accept().unwrap();
        held_by_sleep.set_nonblocking(false).unwrap();
        let patience = std::time::Duration::from_secs(30);
        held_by_sleep.set_read_timeout(Some(patience)).unwrap();
        assert_eq!(held_by_sleep.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn an_editors_hidden_files_are_neither_checks_nor_programs() {
    let course = SmallCourse::new();
    course.write(FIRST, SOLUTION);
    course.write("book/demos/sums/show.rs", "fn main() {}");
    for folder in ["book/demos/sums", "exercises/sums/checks"] {
        for name in [".#show.rs", "._show.rs"] {
            course.write(&format!("{folder}/{name}"), [0xff]);
        }
    }
    assert_eq!(course.run("demo").text, "sums/show\n");
    course.run("check double").shows(0, &["1 of 1 solved"]);
}
