//! `cargo course` on a pseudo-terminal or on pipes, with stand-ins for the tools that it runs.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{env, thread};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::SIGINT;

use crate::small_course::SmallCourse;

/// Only a failing test waits this long. The first to run compiles tokio.
const PATIENCE: Duration = Duration::from_secs(600);
/// Less than the limit for compiling, after which a forgotten rustc would be killed anyway.
const TIME_TO_DIE: Duration = Duration::from_secs(45);
const ROWS: u16 = 24;
const COLUMNS: u16 = 80;

pub const MDBOOK: &str = r#"[ "$1" = --version ] && exec echo mdbook v0.5.2
rm -rf "$3"; mkdir "$3"; echo the page >"$3/sums.html""#;

/// Puts a shell script on the loop's `PATH`.
pub fn stand_in(course: &SmallCourse, name: &str, script: &str) {
    // A file that this process wrote could be open in another test's child, and so not runnable.
    course.write("draft", format!("#!/bin/sh\n{script}\n"));
    let path = course.path(&format!("bin/{name}"));
    fs::create_dir_all(course.path("bin")).unwrap();
    let copied = Command::new("cp")
        .arg(course.path("draft"))
        .arg(&path)
        .status();
    assert!(copied.unwrap().success());
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

/// A course whose cargo logs its calls, and runs this script in place of `cargo install`.
pub fn course_with_installer(installer: &str) -> SmallCourse {
    spied_on(SmallCourse::new(), installer)
}

pub fn spied_on(course: SmallCourse, installer: &str) -> SmallCourse {
    let (log, cargo) = (course.path("cargo-calls"), env!("CARGO"));
    let script = format!("echo \"$@\" >>{log:?}\n[ \"$1\" = install ] || exec {cargo:?} \"$@\"");
    stand_in(&course, "cargo-spy", &format!("{script}\n{installer}"));
    stand_in(&course, "mdbook", "echo mdbook v0.4.52");
    course
}

pub fn course() -> SmallCourse {
    course_with_installer("exit 1")
}

/// The command `linger`, which never ends, has a child, and ignores polite signals.
pub struct Lingerer(Receiver<()>);

impl Lingerer {
    pub fn new(course: &SmallCourse) -> Lingerer {
        let fifo = course.path("fifo");
        assert!(
            Command::new("mkfifo")
                .arg(&fifo)
                .status()
                .unwrap()
                .success()
        );
        let script = format!("trap '' HUP INT TERM; exec >{fifo:?}; sleep 600 & echo; wait");
        stand_in(course, "linger", &script);
        let (tell, told) = mpsc::channel();
        thread::spawn(move || {
            let mut fifo = BufReader::new(File::open(fifo).unwrap());
            // A line when it has started, and the end of the file when both processes are gone.
            for _ in 0..2 {
                fifo.skip_until(b'\n').unwrap();
                let _ = tell.send(());
            }
        });
        Lingerer(told)
    }

    pub fn has_started(&self) {
        self.0.recv_timeout(PATIENCE).expect("it never started");
    }

    #[track_caller]
    pub fn is_gone(&self) {
        self.0
            .recv_timeout(TIME_TO_DIE)
            .expect("it was left running");
    }
}

fn environment(course: &SmallCourse) -> Vec<(&'static str, OsString)> {
    let path = env::var_os("PATH").unwrap();
    let path = [course.path("bin")]
        .into_iter()
        .chain(env::split_paths(&path));
    vec![
        ("PATH", env::join_paths(path).unwrap()),
        ("CARGO", course.path("bin/cargo-spy").into()),
        ("CARGO_TARGET_DIR", course.target.clone().into()),
        ("TERM", "xterm".into()),
        ("NO_COLOR", "".into()),
    ]
}

pub struct Loop {
    pub child: Child,
    pub terminal: vt100::Parser,
    /// Everything that it has printed.
    pub bytes: Vec<u8>,
    pub keyboard: Option<File>,
    output: Receiver<Vec<u8>>,
}

impl Loop {
    pub fn on_terminal(course: &SmallCourse, arguments: &str, more: &[(&str, &str)]) -> Loop {
        // Tests that run as a script's background job ignore SIGINT, and so would their children.
        // A handler is not inherited, and this one does what the default does.
        static HEED_CTRL_C: Once = Once::new();
        HEED_CTRL_C.call_once(|| {
            let always = Arc::new(AtomicBool::new(true));
            signal_hook::flag::register_conditional_default(SIGINT, always).unwrap();
        });
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS, COLUMNS)).unwrap();
        let child = pty_process::blocking::Command::new(env!("CARGO_BIN_EXE_course"))
            .args(arguments.split_whitespace())
            .current_dir(course.path("exercises"))
            .envs(environment(course))
            .envs(more.iter().copied())
            .spawn(pts)
            .unwrap();
        let keyboard = pty.as_fd().try_clone_to_owned().unwrap();
        Loop::new(child, keyboard, pty)
    }

    pub fn on_pipes(course: &SmallCourse, arguments: &str) -> Loop {
        let mut child = Command::new(env!("CARGO_BIN_EXE_course"))
            .args(arguments.split_whitespace())
            .current_dir(course.path("exercises"))
            .envs(environment(course))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (keyboard, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        Loop::new(child, keyboard.into(), output)
    }

    fn new(child: Child, keyboard: OwnedFd, mut source: impl Read + Send + 'static) -> Loop {
        let (send, output) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = source.read(&mut buffer) {
                let _ = send.send(buffer[..length].to_vec());
            }
        });
        Loop {
            child,
            terminal: vt100::Parser::new(ROWS, COLUMNS, 0),
            bytes: Vec::new(),
            keyboard: Some(keyboard.into()),
            output,
        }
    }

    fn read_more(&mut self) -> bool {
        let more = self.output.recv_timeout(PATIENCE).unwrap_or_default();
        self.terminal.process(&more);
        self.bytes.extend(&more);
        !more.is_empty()
    }

    /// Waits until all the parts are on the screen at once.
    #[track_caller]
    pub fn shows(&mut self, parts: &[&str]) -> &mut Self {
        loop {
            let screen = self.terminal.screen().contents();
            if parts.iter().all(|part| screen.contains(part)) {
                return self;
            }
            assert!(self.read_more(), "no {parts:?} in:\n{screen}");
        }
    }

    /// Waits until the text has been printed this many times.
    #[track_caller]
    pub fn prints(&mut self, part: &str, times: usize) -> &mut Self {
        loop {
            let text = String::from_utf8_lossy(&self.bytes).into_owned();
            if text.matches(part).count() >= times {
                return self;
            }
            assert!(self.read_more(), "no {part:?} in:\n{text}");
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        let keyboard = self.keyboard.as_mut().unwrap();
        keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Its exit code, once all that it printed has been read.
    pub fn ends(&mut self) -> Option<i32> {
        while self.read_more() {}
        self.child.wait().unwrap().code()
    }
}

impl Drop for Loop {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
