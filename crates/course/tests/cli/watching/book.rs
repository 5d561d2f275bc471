//! Serving the book, and installing mdBook for it.

use std::fs;
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::AT_REST;
use super::running_loop::{Lingerer, Loop, MDBOOK, course, course_with_installer, stand_in};
use crate::small_course::{FIRST, SOLUTION, SmallCourse};

fn course_with_mdbook() -> SmallCourse {
    let course = course();
    stand_in(&course, "mdbook", MDBOOK);
    course
}

/// The port in the address on the screen, at which the page is served.
fn served_port(run: &mut Loop) -> u16 {
    let screen = run.shows(&["/sums.html"]).terminal.screen().contents();
    let (_, address) = screen.split_once("http://127.0.0.1:").unwrap();
    let port = address.split('/').next().unwrap().parse().unwrap();
    assert!(get(port, "/sums.html").ends_with("the page\n"));
    port
}

fn get(port: u16, path: &str) -> String {
    let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
    write!(server, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    io::read_to_string(server).unwrap()
}

/// `live.json`, once it has caught up with what the screen shows.
fn live(run: &mut Loop, port: u16) -> Value {
    run.press("l")
        .shows(&["go there"])
        .press("q")
        .shows(&["q quit"]);
    let response = get(port, "/live.json");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn a_taken_port_gives_way_to_another_and_is_named() {
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = holder.local_addr().unwrap().port();
    let course = course_with_mdbook();
    let mut run = Loop::on_terminal(&course, &format!("--port {taken}"), &[]);
    assert_ne!(served_port(&mut run), taken);
    run.shows(&[&format!("port {taken} is taken")]);
    assert!(!course.read("cargo-calls").contains("install"));
}

#[test]
fn only_the_pages_are_served() {
    let course = course_with_mdbook();
    let mut run = Loop::on_terminal(&course, "--port 0", &[]);
    let port = served_port(&mut run);
    for path in ["/absent.html", "/../mdbook.log", "/%2e%2e/mdbook.log"] {
        assert!(get(port, path).starts_with("HTTP/1.0 404"), "{path}");
    }
}

#[test]
fn a_second_loop_leaves_the_first_alone_however_it_ends() {
    let course = course_with_mdbook();
    let mut first = Loop::on_terminal(&course, "--port 0", &[]);
    let port = served_port(&mut first);
    // Its build has emptied its folder, and goes no further.
    stand_in(
        &course,
        "mdbook",
        &MDBOOK.replace("mkdir", "exec linger; mkdir"),
    );
    for (signal, n) in [(Signal::TERM, 10), (Signal::KILL, 20)] {
        let _ = fs::remove_file(course.path("fifo"));
        let build = Lingerer::new(&course);
        let mut second = Loop::on_terminal(&course, "--port 0", &[]);
        build.has_started();
        second.signal(signal);
        second.ends();
        build.is_gone();

        course.write(FIRST, SOLUTION.replace("n * 2", &n.to_string()));
        first.shows(&[&format!("got       {n}")]);
        assert_eq!(served_port(&mut first), port);
        let lesson = &live(&mut first, port)["exercises"][0]["failure"]["lesson"];
        assert_eq!(lesson["got"], n.to_string());
    }
    assert_eq!(
        fs::read_dir(course.path(".course/live")).unwrap().count(),
        2
    );
}

#[test]
fn the_pinned_mdbook_is_installed_once_if_the_one_on_path_does_not_fit() {
    let install = "mkdir target/tools/bin && cp bin/new-mdbook target/tools/bin/mdbook";
    let course = course_with_installer(install);
    stand_in(&course, "new-mdbook", MDBOOK);
    for _ in 0..2 {
        let mut both = [(); 2].map(|()| Loop::on_terminal(&course, "--port 0", &[]));
        both.iter_mut().for_each(|run| _ = served_port(run));
    }
    let calls = course.read("cargo-calls");
    let pinned = "install mdbook --version 0.5.2 --locked";
    assert_eq!(calls.matches(pinned).count(), 1, "{calls}");
}

#[test]
fn grading_goes_on_during_the_install() {
    let course = course_with_installer("exec linger");
    let installer = Lingerer::new(&course);
    let mut run = Loop::on_terminal(&course, "--port 0", &[]);
    installer.has_started();
    run.shows(&["installing mdBook", "FAIL  sums/double"]);
    course.write(FIRST, SOLUTION);
    run.shows(&["installing mdBook", "Solved."]);
    run.press("n")
        .shows(&["installing mdBook", "FAIL  sums/twice"]);
}

#[test]
fn grading_goes_on_after_the_install_or_the_build_has_failed() {
    let bad_book = format!("[ $1 = build ] && echo no luck && exit 1\n{MDBOOK}");
    for (mdbook, cause) in [
        ("exit 1", "could not install"),
        (&bad_book, "could not build"),
    ] {
        let course = course_with_installer("echo no luck >&2; exit 1");
        stand_in(&course, "mdbook", mdbook);
        let mut run = Loop::on_terminal(&course, "--port 0", &[]);
        run.shows(&[cause, "mdbook.log", AT_REST]);
        assert!(course.read(".course/live/1/mdbook.log").contains("no luck"));
        course.write(FIRST, SOLUTION);
        run.shows(&["Solved."]);
    }
}

#[test]
fn a_verdict_or_a_fault_reaches_the_page() {
    let course = course_with_mdbook();
    course.write(FIRST, SOLUTION);
    fs::remove_file(course.path("exercises/sums/checks/twice.rs")).unwrap();
    let mut run = Loop::on_terminal(&course, "--port 0", &[]);
    let port = served_port(&mut run);
    run.shows(&["1 of 2 solved\n"]);
    let board = live(&mut run, port);
    assert_eq!(
        board["clone"],
        json!(course.path("").canonicalize().unwrap())
    );
    let [solved, fault] = [0, 1].map(|at| &board["exercises"][at]);
    assert_eq!(
        (&solved["state"], &solved["passed"]),
        (&json!("solved"), &json!(2))
    );
    assert_eq!(
        (&fault["state"], &fault["failure"]),
        (&json!("error"), &Value::Null)
    );
    assert!(fault["error"].as_str().unwrap().contains("cannot read"));
}
