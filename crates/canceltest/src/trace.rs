//! Where in the source a future waits.

use std::backtrace::Backtrace;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::{Context, Poll};

use crate::spy::{self, PollFn};

/// The stacks on which a future arranged to be woken, in one poll. Taking one costs some
/// microseconds. Nothing is looked up before [`chains`](Self::chains) is called.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    stacks: Vec<Arc<Backtrace>>,
    /// Where it last took a waker that it has not kept.
    dropped: Option<Arc<Backtrace>>,
}

/// A line that was running when a future began to wait.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// An absolute path, unless the build remapped it.
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
    /// It is in async code or a closure, not in a plain function such as a hand-written `poll`.
    pub is_await: bool,
}

impl Trace {
    /// Polls `future` once, with a waker that wakes the task of `cx`.
    pub fn capture(cx: &mut Context, future: PollFn) -> (Poll<()>, Trace) {
        let (poll, notes) = spy::watch(cx, Backtrace::force_capture, future);
        let (stacks, dropped) = (notes.arranged, notes.dropped);
        (poll, Trace { stacks, dropped })
    }

    /// Whether the future neither kept nor called its waker, so that nothing shows where it waits.
    pub fn is_empty(&self) -> bool {
        self.stacks.is_empty()
    }

    /// The last place at which the future is known to have been.
    pub(crate) fn last_seen(&self) -> Option<Trace> {
        let stack = self.stacks.last().or(self.dropped.as_ref())?;
        Some(Trace {
            stacks: vec![stack.clone()],
            dropped: None,
        })
    }

    /// A chain of awaits, innermost first, for each branch that waits; the latest branch comes
    /// first. It leaves out std, tokio, this crate, and code that has no line tables.
    ///
    /// The first call in a process reads the program's debug info, which can take a second.
    pub fn chains(&self) -> Vec<Vec<Place>> {
        let folder = env::current_dir().unwrap_or_default();
        let mut chains: Vec<Vec<Place>> = Vec::new();
        for stack in self.stacks.iter().rev() {
            let chain = parse(&stack.to_string(), &folder);
            // The timer of a `timeout` says less than the future inside it.
            match chains.iter().position(|known| chain.ends_with(known)) {
                Some(outer) => chains[outer] = chain,
                None if chain.is_empty() || chains.iter().any(|it| it.ends_with(&chain)) => {}
                None => chains.push(chain),
            }
        }
        chains
    }
}

impl Place {
    /// Whether cargo fetched this file, from a registry or with git.
    pub(crate) fn is_in_dependency(&self) -> bool {
        let mut folders = self.file.ancestors();
        folders.any(|it| it.ends_with("registry/src") || it.ends_with("git/checkouts"))
    }

    fn is_plumbing(&self) -> bool {
        let is_library = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let is_tokio = name == "tokio" || name.starts_with("tokio-1.");
            (is_tokio && self.file.starts_with(folder.join("src")))
                || ["library/core", "library/alloc", "library/std"]
                    .iter()
                    .any(|library| folder.ends_with(library))
        };
        let own_source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        self.file.starts_with(own_source) || self.file.ancestors().any(is_library)
    }
}

/// Reads a printed backtrace, since stable Rust offers no other way to its frames. Each has a
/// line `NUMBER: FUNCTION`, and then `at FILE:LINE:COLUMN` if that is known.
fn parse(backtrace: &str, folder: &Path) -> Vec<Place> {
    let (mut chain, mut function) = (Vec::<Place>::new(), "");
    for text in backtrace.lines().map(str::trim) {
        let Some(location) = text.strip_prefix("at ") else {
            function = text.split_once(": ").map_or(text, |(_, name)| name);
            // What called the runtime awaits nothing.
            if function.starts_with("tokio::runtime") && function.contains("block_on") {
                break;
            }
            continue;
        };
        let Some((file, line, column)) = split_location(location) else {
            continue;
        };
        let place = Place {
            file: folder.join(file).components().collect(),
            line,
            column,
            is_await: function.starts_with('{') || function.ends_with('}'),
        };
        // A macro such as `select!` has several frames on its line.
        let repeats = |last: &Place| last.file == place.file && last.line == line;
        if !place.is_plumbing() && !chain.last().is_some_and(repeats) {
            chain.push(place);
        }
    }
    chain
}

/// Windows gives no column.
fn split_location(location: &str) -> Option<(&str, u32, u32)> {
    fn last_number(text: &str) -> Option<(&str, u32)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok()?))
    }
    let (rest, last) = last_number(location)?;
    Some(last_number(rest).map_or((rest, last, 1), |(file, line)| (file, line, last)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_may_have_a_drive_and_no_column() {
        assert_eq!(split_location("./a:b.rs:7:9"), Some(("./a:b.rs", 7, 9)));
        assert_eq!(split_location(r"C:\a.rs:7"), Some((r"C:\a.rs", 7, 1)));
        assert_eq!(split_location("a.rs"), None);
    }
}
