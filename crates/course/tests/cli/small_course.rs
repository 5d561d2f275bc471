//! A course in a temporary folder whose name has a space in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const FIRST: &str = "exercises/sums/double.rs";
pub const SECOND: &str = "exercises/sums/twice.rs";
pub const STARTER: &str = "pub fn double(_n: u32) -> u32 {\n    todo!(\"double it\")\n}\n";
pub const SOLUTION: &str = "//! Doubles.\n\npub fn double(n: u32) -> u32 {\n    n * 2\n}\n";

pub const ABOUT: &str = "title = \"Double it\"\nhints = [\"A nudge.\", \"Nearly the answer.\"]\n";

const CHECKS: &str = r#"
use grader::{Outcome, ensure, scene};

grader::checks![two_gives_four, three_gives_six];

fn two_gives_four() -> Outcome {
    doubles(2)
}

fn three_gives_six() -> Outcome {
    doubles(3)
}

fn doubles(n: u32) -> Outcome {
    scene(format!("It was given {n}."));
    let threads = grader::threads::Census::now();
    let (got, want) = (answer::double(n), n * 2);
    ensure!(got == want, expected = "{want}", got = "{got}", hint = "What is twice {n}?");
    let left = threads.left();
    ensure!(left == 0, expected = "no thread", got = "{left} thread left", hint = "Who ends it?");
    Ok(())
}
"#;

pub const VARIANTS: &str = r#"
wrong = [
    { name = "same", caught_by = "two_gives_four", edits = [{ from = "n * 2", to = "n" }] },
    { name = "square", caught_by = "three_gives_six", edits = [{ from = "* 2", to = "* n" }] },
]
right = [{ name = "sum", edits = [{ from = "n *", through = "2", to = "n + n" }] }]
"#;

/// What a check writes its report with, in a course that has no tokio to build.
const BARE_GRADER: &str = r#"
pub fn serve(passes: fn() -> bool) {
    match std::env::args().nth(2) {
        None => println!("works"),
        Some(report) if passes() => std::fs::write(report, "passed=\0").unwrap(),
        Some(report) => std::fs::write(report, "hint=No.\0").unwrap(),
    }
}
"#;

pub struct SmallCourse {
    folder: TempDir,
    pub target: PathBuf,
}

pub struct Run {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Run {
    /// The code is -1 if a signal ended it.
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        Run {
            code: output.status.code().unwrap_or(-1),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }

    #[track_caller]
    pub fn shows(&self, code: i32, parts: &[&str]) -> &Self {
        for part in parts {
            assert!(self.text.contains(part), "no {part:?} in:\n{}", self.text);
        }
        assert_eq!(self.code, code, "{}", self.text);
        self
    }
}

impl SmallCourse {
    pub fn new() -> Self {
        let course = SmallCourse {
            folder: TempDir::with_prefix("my course ").unwrap(),
            // One for all the tests, so that tokio is built once.
            target: Path::new(env!("CARGO_TARGET_TMPDIR")).join("small course"),
        };
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let grader = workspace.join("crates/grader");
        fs::copy(workspace.join("Cargo.lock"), course.path("Cargo.lock")).unwrap();
        course.write(
            "Cargo.toml",
            "workspace = { members = ['course', 'exercises'], resolver = '3' }\nprofile.course = { inherits = 'dev', debug = false }",
        );
        course.write(
            "exercises/Cargo.toml",
            format!(
                "package = {{ name = 'exercises', edition = '2024' }}\n\
                 dependencies.grader.path = {grader:?}\n\
                 # Generated from here on by `cargo course refresh`. Do not edit.\n"
            ),
        );
        course.write("exercises/src/lib.rs", "");
        course.write(
            "course/Cargo.toml",
            "package = { name = 'course', edition = '2024' }",
        );
        course.write("course/src/main.rs", "");
        course.write("book.toml", "");
        course.write("book/SUMMARY.md", "- [Sums](sums.md)\n");
        let page = "{{#exercise sums/double}}\n{{#exercise sums/twice}}\n";
        course.write("book/sums.md", page);
        let mut starters = String::new();
        for name in ["double", "twice"] {
            let checks = format!("#[path = \"../{name}.rs\"]\nmod answer;{CHECKS}");
            course.write(&format!("exercises/sums/{name}.rs"), STARTER);
            course.write(&format!("exercises/sums/checks/{name}.rs"), checks);
            course.write(&format!("exercises/sums/checks/{name}.toml"), ABOUT);
            course.write(&format!("solutions/sums/{name}.rs"), SOLUTION);
            course.write(&format!("solutions/sums/{name}.toml"), VARIANTS);
            starters += &format!("\"sums/{name}\" = {STARTER:?}\n");
        }
        course.write("exercises/starters.lock", starters);
        course
    }

    /// One with a target folder of its own, which a test may spoil.
    pub fn bare() -> Self {
        let mut course = SmallCourse::new();
        course.target = course.path("target");
        course.write(
            "grader/Cargo.toml",
            "package = { name = 'grader', edition = '2024' }",
        );
        course.write("grader/src/lib.rs", BARE_GRADER);
        let manifest = "package = { name = 'exercises', edition = '2024' }\n\
                        dependencies.grader.path = '../grader'";
        course.write("exercises/Cargo.toml", manifest);
        for name in ["double", "twice"] {
            let main = "fn main() { grader::serve(|| answer::double(3) == 6) }";
            let checks = format!("#[path = \"../{name}.rs\"] mod answer; {main} //{:999}", "");
            course.write(&format!("exercises/sums/checks/{name}.rs"), checks);
        }
        course
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_course"));
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs the command after some lines of shell, such as a `ulimit`.
    #[cfg(unix)]
    pub fn run_after(&self, shell: &str, arguments: &str) -> Run {
        let script = format!("{shell}\nexec \"$0\" {arguments}");
        Run::of(
            self.program("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_course")]),
        )
    }

    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command
            .current_dir(self.path("exercises"))
            .env("CARGO_TARGET_DIR", &self.target)
            .env("NO_COLOR", "1")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", self.path("no such file"));
        command
    }
}
