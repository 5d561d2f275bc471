//! However the loop ends, and whatever it was running, nothing is left.

use rustix::process::Signal;
use rustix::termios::{LocalModes, tcgetattr};

use super::running_loop::{Lingerer, Loop, course, course_with_installer, stand_in};
use crate::small_course::{FIRST, SmallCourse};

#[derive(Clone, Copy)]
enum End {
    Keys(&'static str),
    Signal(Signal),
}

const CTRL_C: End = End::Keys("\x03");
const KILL: End = End::Signal(Signal::KILL);
const CLEAN: [End; 5] = [
    End::Keys("q"),
    CTRL_C,
    End::Signal(Signal::INT),
    End::Signal(Signal::TERM),
    End::Signal(Signal::HUP),
];

impl End {
    fn of(self, run: &mut Loop) {
        match self {
            End::Keys(keys) => _ = run.press(keys),
            End::Signal(signal) => run.signal(signal),
        }
    }
}

#[track_caller]
fn leaves_nothing(ends: &[End], arguments: &str, course_that_lingers: impl Fn() -> SmallCourse) {
    for end in ends.iter().chain([&KILL]) {
        let course = course_that_lingers();
        let lingerer = Lingerer::new(&course);
        let mut run = Loop::on_terminal(&course, arguments, &[]);
        lingerer.has_started();
        // The book's programs start while the libraries are still being built, when no key is read.
        if arguments.contains("--port") {
            run.shows(&["q quit"]);
        }
        end.of(&mut run);
        lingerer.is_gone();
        run.ends();
    }
}

#[test]
fn the_first_build_is_not_left() {
    leaves_nothing(&[CTRL_C, End::Signal(Signal::TERM)], "--no-book", || {
        let course = course();
        stand_in(&course, "cargo-spy", "exec linger");
        course
    });
}

#[test]
fn the_installer_is_not_left() {
    leaves_nothing(&CLEAN, "--port 0", || course_with_installer("exec linger"));
}

#[test]
fn mdbook_is_not_left() {
    leaves_nothing(&CLEAN, "--port 0", || {
        let course = course();
        let script = "[ $1 = --version ] && exec echo mdbook v0.5.2\nlinger";
        stand_in(&course, "mdbook", script);
        course
    });
}

#[test]
fn a_check_is_not_left() {
    leaves_nothing(&CLEAN, "--no-book", || {
        let course = course();
        let body = r#"std::process::Command::new("linger").status().unwrap(); n"#;
        course.write(FIRST, format!("pub fn double(n: u32) -> u32 {{ {body} }}"));
        course
    });
}

#[test]
fn a_clean_exit_restores_the_terminal() {
    let course = course();
    for end in CLEAN {
        let mut run = Loop::on_terminal(&course, "--no-book", &[]);
        // Whether it echoes and reads lines, shows the cursor, and is on the shell's screen.
        let is_normal = |run: &Loop| {
            let modes = tcgetattr(run.keyboard.as_ref().unwrap())
                .unwrap()
                .local_modes;
            let screen = run.terminal.screen();
            let is_cooked = modes.contains(LocalModes::ECHO | LocalModes::ICANON);
            [is_cooked, !screen.hide_cursor(), !screen.alternate_screen()]
        };
        assert_eq!(is_normal(run.shows(&["q quit"])), [false; 3]);
        end.of(&mut run);
        assert_eq!(run.ends(), Some(0));
        assert_eq!(is_normal(&run), [true; 3]);
    }
}
