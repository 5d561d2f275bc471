#[path = "../quiet_filter.rs"]
mod answer;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Output, Stdio};
use std::{env, thread};

use grader::{Outcome, ensure, program, scene};

grader::checks![
    prints_the_matching_lines,
    goes_on_while_the_reader_stays,
    ends_quietly_when_the_reader_leaves,
    stops_reading_when_the_reader_leaves,
    other_write_errors_are_failures,
    read_errors_are_failures;
    program = answer::main
];

const SHORT_LOG: &str = "ERROR disk\nINFO ready\n12:00 ERROR net\nerror\nERROR last\n";

/// 4 MB, in which every line matches.
fn long_log() -> String {
    format!("ERROR {:>993}\n", "disk full").repeat(4000)
}

fn filter(log: String, [stdout, stderr]: [Stdio; 2]) -> Output {
    let mut command = program();
    command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr);
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    thread::spawn(move || input.write_all(log.as_bytes()));
    child.wait_with_output().unwrap()
}

/// Plays both `cat` and `head -n 1`, and says whether all of the input was taken. There is far
/// more of it than two pipes hold, so the program is still writing when its reader leaves.
fn before_head() -> (Output, bool) {
    scene("The input was 4 MB of matching lines. The reader took one and left, as `head` does.");
    let mut child = program()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let cat = thread::spawn(move || input.write_all(long_log().as_bytes()).is_ok());
    thread::spawn(move || BufReader::new(output).skip_until(b'\n'));
    (child.wait_with_output().unwrap(), cat.join().unwrap())
}

fn prints_the_matching_lines() -> Outcome {
    scene("Three of five lines contained \"ERROR\", and the reader stayed to the end.");
    let Output { status, stdout, .. } =
        filter(SHORT_LOG.into(), [Stdio::piped(), Stdio::inherit()]);
    let printed = String::from_utf8_lossy(&stdout);
    let wanted = "ERROR disk\n12:00 ERROR net\nERROR last\n";
    ensure!(
        printed == wanted && status.success(),
        expected = "{wanted:?} and exit status: 0",
        got = "{printed:?} and {status}",
        hint = "Is each matching line still printed, with its newline, and nothing else?",
    );
    Ok(())
}

fn goes_on_while_the_reader_stays() -> Outcome {
    scene("The input was 4000 matching lines, and the reader stayed to the end.");
    let stdout = filter(long_log(), [Stdio::piped(), Stdio::null()]).stdout;
    let lines = String::from_utf8_lossy(&stdout).lines().count();
    ensure!(
        lines == 4000,
        expected = "4000 lines",
        got = "{lines} lines",
        hint = "Who decides how much is enough: the filter, or its reader?",
    );
    Ok(())
}

fn ends_quietly_when_the_reader_leaves() -> Outcome {
    let (Output { status, stderr, .. }, _) = before_head();
    let stderr = String::from_utf8_lossy(&stderr);
    // A panic's message lies between its thread's id and a note on backtraces.
    let message = stderr.lines().rfind(|line| !line.starts_with("note:"));
    let message = message.map_or("nothing".to_owned(), |line| format!("{line:.70?}"));
    let is_about_the_pipe = stderr
        .to_lowercase()
        .replace(' ', "")
        .contains("brokenpipe");
    ensure!(
        stderr.is_empty() || is_about_the_pipe || !status.success(),
        expected = "nothing on standard error",
        got = "{message}",
        hint = "Is that a `dbg!` or an `eprintln!` of yours? In this exercise, what the program \
                prints is what is checked.",
    );
    ensure!(
        status.success() && stderr.is_empty(),
        expected = "exit status: 0, and nothing on standard error",
        got = "{status}, and {message}",
        hint = "What happens to the error from a write that nobody will read? Is it a failure?",
    );
    Ok(())
}

fn stops_reading_when_the_reader_leaves() -> Outcome {
    let (_, read_everything) = before_head();
    ensure!(
        !read_everything,
        expected = "it stops reading",
        got = "it read all 4 MB",
        hint = "If the input never ended, what would make the program stop?",
    );
    Ok(())
}

/// A socket that leads nowhere. `/dev/full` would be simpler, but macOS has none.
fn unwritable() -> Stdio {
    cfg_select! {
        unix => {
            let socket = std::os::unix::net::UnixDatagram::unbound().unwrap();
            std::os::fd::OwnedFd::from(socket).into()
        }
        _ => { unreachable!("the exercise needs Unix") }
    }
}

fn other_write_errors_are_failures() -> Outcome {
    scene("Every write failed with an error other than a broken pipe, as on a full disk.");
    let status = filter(SHORT_LOG.into(), [unwritable(), Stdio::null()]).status;
    ensure!(
        !status.success(),
        expected = "a status other than 0, since the output was lost",
        got = "{status}",
        hint = "Does every failed write mean that the reader left? If you buffer, who flushes?",
    );
    Ok(())
}

fn read_errors_are_failures() -> Outcome {
    scene("The input was a folder, so every read failed.");
    let folder = File::open(env::temp_dir()).unwrap();
    let status = program().stdin(folder).output().unwrap().status;
    ensure!(
        !status.success(),
        expected = "a status other than 0",
        got = "{status}",
        hint = "Can the caller tell a log that could not be read from a log with no errors?",
    );
    Ok(())
}
