//! Reads the kit's failures.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use canceltest::Options;

pub const ONCE: Options = Options::new().repeats(1);
/// For a test that hangs on purpose, and waits for nothing outside the runtime.
pub const IMPATIENT: Options = ONCE.patience(Duration::from_millis(100));

pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

#[track_caller]
pub fn failure(test: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(test)).expect_err("the test should fail");
    *panic.downcast().expect("the message is a `String`")
}

/// The code on each line that `message` names after `marker`, read from the file.
pub fn lines_after(marker: &str, message: &str) -> Vec<String> {
    let places = message
        .lines()
        .filter_map(|it| it.trim().strip_prefix(marker));
    let code = |place: &str| {
        let [_column, line, file] = Vec::from_iter(place.trim().rsplitn(3, ':'))[..] else {
            panic!("{place} is no place");
        };
        let file = file.trim_start_matches("crates/canceltest/");
        let text = fs::read_to_string(file).expect(file);
        let line = text.lines().nth(line.parse::<usize>().unwrap() - 1);
        line.unwrap().trim().to_owned()
    };
    places.map(code).collect()
}

/// The test fails with `problem`, at a line that holds `code`.
#[track_caller]
pub fn fails_at(code: &str, problem: &str, test: impl FnOnce()) -> String {
    let message = failure(test);
    let lines = lines_after("-->", &message);
    assert!(message.contains(problem), "no `{problem}` in\n{message}");
    assert!(
        lines.iter().any(|it| it.contains(code)),
        "no `{code}` in\n{message}"
    );
    message
}
