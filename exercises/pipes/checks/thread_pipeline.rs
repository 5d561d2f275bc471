#[path = "../thread_pipeline.rs"]
mod answer;

use std::iter;
use std::sync::mpsc::sync_channel;
use std::thread;

use answer::{cat, grep, search};
use grader::threads::join;
use grader::{Lesson, Outcome, delay, ensure, fail, scene};

grader::checks![
    finds_the_first_matches,
    cat_stops_at_a_failed_send,
    grep_stops_at_a_failed_send,
    search_leaves_the_rest_unread,
    stages_pass_on_any_line,
    a_slow_stage_is_waited_for,
    logs_of_any_size,
];
grader::hurried_clock!();

/// Long enough to fill the channels, and finite, so that an answer that reads it all still ends.
const LONG: usize = 200;

/// This line matches no word, and is so long that `cat` can fill its channel while `grep` reads it.
const SLOW_LINE: usize = 448;

/// Every third line is an error, and the others are warnings.
fn line(number: usize) -> String {
    if number == SLOW_LINE {
        return format!("{::<60000}", "");
    }
    let level = ["ERROR", "WARN", "WARN"][number % 3];
    format!("{number}: {level}")
}

/// One type for every log, so that the answer is compiled once.
type Log<'a> = &'a mut (dyn Iterator<Item = String> + Send);

struct Run {
    found: Vec<String>,
    read: usize,
    read_by_caller: bool,
}

const NO_PAUSE: usize = 0;

/// The log pauses before the line `pause`, counted from 1. When it goes on, the caller is slow.
fn run(length: usize, word: &'static str, wanted: usize, pause: usize) -> Result<Run, Lesson> {
    let asked = format!(
        "`search` was asked for up to {wanted} of the lines with {word:?} in a log of {length}."
    );
    scene(match pause {
        NO_PAUSE => asked,
        _ => format!(
            "{asked} The log paused before line {pause}. When it went on, the thread that called \
             `search` was slow."
        ),
    });
    let searching = thread::spawn(move || {
        let (caller, mut read, mut read_by_caller) = (thread::current().id(), 0, false);
        let log: Log = &mut iter::from_fn(|| {
            read_by_caller |= thread::current().id() == caller;
            read += 1;
            if read == pause {
                delay::pause();
            }
            (read <= length).then(|| line(read - 1))
        });
        let found = search(log, word, wanted);
        Run {
            found,
            read: read.min(length),
            read_by_caller,
        }
    });
    if pause != NO_PAUSE {
        delay::resume_ahead_of(&searching);
    }
    let Some(run) = join(searching) else {
        fail!(
            expected = "it returns",
            got = "it was still waiting",
            hint =
                "The scope waits for its threads. What is a stage with a full output waiting for?",
        );
    };
    Ok(run)
}

fn finds_the_first_matches() -> Outcome {
    for (length, word, wanted) in [
        (7, "ERROR", 5),
        (30, "WARN", 6),
        (30, "ERROR", 0),
        (30, "", 2),
        (1000, "999", 1),
    ] {
        expect_matches(length, word, wanted)?;
    }
    Ok(())
}

fn expect_matches(length: usize, word: &'static str, wanted: usize) -> Result<Run, Lesson> {
    let (run, mut first) = (run(length, word, wanted, NO_PAUSE)?, Vec::new());
    for number in 0..length {
        if first.len() < wanted && line(number).contains(word) {
            first.push(line(number));
        }
    }
    let found = &run.found;
    ensure!(
        *found == first,
        expected = "{first:?}",
        got = "{found:?}",
        hint = "While its reader is there, does each stage pass on all that it should?",
    );
    Ok(run)
}

fn cat_stops_at_a_failed_send() -> Outcome {
    for failing in [1, 2, 7] {
        scene(format!(
            "`cat` had a log of {LONG} lines. Its receiver was dropped as it read line {failing}."
        ));
        let (output, receiver) = sync_channel(LONG);
        let (mut receiver, mut read) = (Some(receiver), 0);
        let log: Log = &mut iter::from_fn(|| {
            read += 1;
            receiver.take_if(|_| read == failing);
            (read <= LONG).then(|| line(read))
        });
        cat(log, output);
        ensure!(
            read == failing,
            expected = "it fails to send that line, and returns",
            got = "it asked the log for {read} lines",
            hint = "What does an `Err` from `send` mean?",
        );
    }
    Ok(())
}

fn grep_stops_at_a_failed_send() -> Outcome {
    for taken in [0, 1, 7] {
        scene(format!(
            "The reader of `grep` took {taken} matches, and left when `grep` had one more to send. \
             The input stayed open, with no more lines."
        ));
        let ((to_grep, input), (output, matches)) = (sync_channel(0), sync_channel(0));
        let grepping = thread::spawn(|| grep("ERROR", input, output));
        for number in 0..=taken {
            let _ = to_grep.send(line(3 * number));
            if number < taken {
                let _ = matches.recv();
            }
        }
        // So that the send has usually begun to wait. A right answer passes either way.
        thread::yield_now();
        drop(matches);
        ensure!(
            join(grepping).is_some(),
            expected = "it returns, which drops its input and so makes the sends to it fail",
            got = "it was still waiting",
            hint = "While `grep` goes on reading, how can `cat` know that nobody wants the result?",
        );
    }
    Ok(())
}

fn search_leaves_the_rest_unread() -> Outcome {
    for &wanted in &[2, 120] {
        let read = run(wanted + LONG, ": ", wanted, wanted)?.read;
        ensure!(
            read <= wanted + 100,
            expected = "every line matches, so it reads at most 100 lines after the first {wanted}",
            got = "it read {read} lines",
            hint = "Once `search` has enough, what would make a send from `grep` fail? Until then, \
                    how many lines can wait in the channels?",
        );
    }
    Ok(())
}

fn stages_pass_on_any_line() -> Outcome {
    const LINES: [&str; 7] = ["", "a", "a", "A", " éa ", "b", "aa"];
    let lines = || {
        let mut lines = LINES.iter();
        iter::from_fn(move || Some(lines.next()?.to_string()))
    };
    for (word, wanted) in [
        ("a", &["a", "a", " éa ", "aa"][..]),
        ("", &LINES),
        ("c", &[]),
    ] {
        scene(format!(
            "`cat` sent {LINES:?} to `grep`, which looked for {word:?}."
        ));
        let ((to_grep, input), (output, matches)) = (sync_channel(LONG), sync_channel(LONG));
        let log: Log = &mut lines();
        cat(log, to_grep);
        grep(word, input, output);
        let mut found = Vec::new();
        while let Ok(line) = matches.try_recv() {
            found.push(line);
        }
        ensure!(
            found == wanted,
            expected = "{wanted:?}",
            got = "{found:?}",
            hint = "Is every line treated alike, and passed on as it is?",
        );
        scene(format!(
            "`search` was asked for every line with {word:?} in {LINES:?}."
        ));
        let log: Log = &mut lines();
        let found = search(log, word, LONG);
        ensure!(
            found == wanted,
            expected = "{wanted:?}",
            got = "{found:?}",
            hint = "Does `search` treat empty and repeated lines like any others?",
        );
    }
    Ok(())
}

fn a_slow_stage_is_waited_for() -> Outcome {
    for &pause in &[1, 4] {
        delay::expire_every_timeout();
        let found = run(LONG, ": ", LONG, pause)?.found.len();
        ensure!(
            found == LONG,
            expected = "all {LONG} lines, since each one matches",
            got = "{found} of them",
            hint = "In this check, every timeout expires. Does a long wait prove that the other end \
                    of a channel is gone?",
        );
    }
    Ok(())
}

fn logs_of_any_size() -> Outcome {
    // The last number is how far into the log the last wanted match is.
    for (length, word, wanted, needed) in [
        (0, "ERROR", 1, 0),
        (1, "ERROR", 1, 1),
        (30, "FATAL", 1, 30),
        (LONG, "WARN", usize::MAX, LONG),
        (LONG, ": ", 0, 0),
        (LONG, ": ", 1, 1),
        (1000, ": ", SLOW_LINE + 1, SLOW_LINE + 2),
    ] {
        let Run {
            read,
            read_by_caller,
            ..
        } = expect_matches(length, word, wanted)?;
        ensure!(
            read <= needed + 100,
            expected = "it reads no more than 100 lines past the {needed} that it needs",
            got = "it read {read} lines",
            hint =
                "How many lines can wait in the channels? When does a send from `grep` first fail?",
        );
        ensure!(
            !read_by_caller,
            expected = "the log is read on another thread",
            got = "it was read on the thread that called `search`",
            hint = "Does `cat` run on its own thread for every input?",
        );
    }
    Ok(())
}
