//! What went wrong in a run, and the message that says so.

use std::panic::Location;
use std::path::PathBuf;
use std::{env, fs, thread};

use crate::point::{Moment, UNCUT};
use crate::run::{Cancel, Means, Run, Wait};
use crate::trace::{Place, Trace};

pub(crate) const REPLAY_VARIABLE: &str = "CANCELTEST_REPLAY";

const NO_LINE_TABLES: &str =
    "    This build has no line tables for your code. To see the line, run the test with
    CARGO_PROFILE_TEST_DEBUG=line-tables-only (CARGO_PROFILE_RELEASE_DEBUG under --release), or
    set `debug = \"line-tables-only\"` for that profile in Cargo.toml, and do not `strip`.";

#[derive(Debug)]
pub(crate) enum Problem {
    Panic(String),
    Differs {
        got: String,
        uncancelled: Vec<String>,
    },
    Tasks(usize),
    BlockingJobs(usize),
    Hang {
        futures: Vec<Wait>,
        test: Trace,
    },
    Endless {
        futures: Vec<Wait>,
        test: Trace,
    },
    TooManyAwaits(usize),
    Unused,
}

pub(crate) struct Failure {
    pub problem: Problem,
    pub run: Run,
    /// How often the same run had passed before.
    pub passes: usize,
}

impl Failure {
    pub fn report(&self, caller: &Location) -> String {
        let source = Source::around(caller);
        let mut parts = vec![format!("canceltest: {}", self.problem(&source))];
        if matches!(self.problem, Problem::Unused | Problem::TooManyAwaits(_)) {
            return parts.remove(0);
        }
        parts.push(match &self.run.state().cancel {
            Some(cancel) => cancelled(cancel, &source),
            None => "Nothing had been cancelled in this run.".to_owned(),
        });
        if self.passes > 0 {
            parts.push(format!(
                "Chance takes part, as in a `select!` that is not `biased`: this run failed on \
                 try {}. A replay repeats it until it fails again.",
                self.passes + 1
            ));
        }
        parts.push(self.replay());
        parts.join("\n\n")
    }

    fn problem(&self, source: &Source) -> String {
        let options = &self.run.0.options;
        let if_endless = match self.run.cancelled() {
            Some(_) => "",
            None => " If it is meant to go on until it is cancelled, set `Options::endless`.",
        };
        match &self.problem {
            Problem::Panic(message) => message.clone(),
            Problem::Differs { got, uncancelled } => format!(
                "the result is not that of an uncancelled run\n  cancelled: {got}\nuncancelled: {}",
                uncancelled.join("\n         or: ")
            ),
            Problem::Tasks(count) => format!(
                "the cancelled future left {} running\n\
                 Dropping a `JoinHandle` does not stop its task; dropping a `JoinSet` does. \
                 If it is meant to go on, set `Options::allow_tasks`.",
                counted(*count, "task")
            ),
            Problem::BlockingJobs(count) => format!(
                "the cancelled future left {} running for more than {:?}\n\
                 Nothing stops `spawn_blocking` but a flag that the job looks at. If it is meant \
                 to go on, set `Options::grace` or `Options::allow_blocking_jobs`.",
                counted(*count, "blocking job"),
                options.grace
            ),
            Problem::Hang { futures, test } => format!(
                "the test hangs: nothing woke it for {:?}\n{}\n\
                 Is a wake-up lost, or a lock held by a future that nobody polls? \
                 If it is only slow, set `Options::patience`.{if_endless}",
                options.patience,
                source.still_waiting(futures, test)
            ),
            Problem::Endless { futures, test } => format!(
                "the test is still going after the limit of {} awaits\n{}\n\
                 If it is only long, set `Options::limit`.{if_endless}",
                options.limit,
                source.still_waiting(futures, test)
            ),
            Problem::TooManyAwaits(count) => format!(
                "the future passes {count} awaits, and the limit is {}. Each is a run of its own, \
                 so give it less to do, or set `Options::limit`.",
                options.limit
            ),
            Problem::Unused => "the test gave no future to its `Cut`, so nothing was cancelled. \
                Write `cut.run(future).await`."
                .to_owned(),
        }
    }

    fn replay(&self) -> String {
        let point = self.run.point();
        let name = point.map_or(UNCUT.to_owned(), |point| point.to_string());
        // The test harness names each test's thread after it.
        let filter = match thread::current().name() {
            None | Some("main") => String::new(),
            Some(test) => format!(" -- --exact {test}"),
        };
        format!("To replay this run alone:\n    {REPLAY_VARIABLE}={name} cargo test{filter}")
    }
}

fn cancelled(cancel: &Cancel, source: &Source) -> String {
    let what = match cancel.means {
        Means::Drop => "The future was cancelled",
        Means::Signal => "The signal was fired",
    };
    let waits = cancel.waits;
    let when = match cancel.moment {
        Moment::Waiting => format!("at wait number {waits}"),
        Moment::Woken => {
            format!("at wait number {waits}, after its wake-up and before its next poll")
        }
        Moment::Ready { .. } => {
            "at an await that was ready, where tokio makes a busy task wait".to_owned()
        }
        Moment::Unpolled => return format!("{what} before its first poll."),
    };
    match &cancel.wait {
        Some(wait) => format!("{what} {when}:\n{}", source.wait(wait)),
        None => format!("{what} {when}."),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Shows places as the compiler does: from the root of the workspace, with their line of code.
struct Source {
    root: PathBuf,
}

impl Source {
    fn around(caller: &Location) -> Source {
        let folder = env::current_dir().unwrap_or_default();
        let root = (folder.ancestors()).find(|root| root.join(caller.file()).is_file());
        Source {
            root: root.unwrap_or(&folder).to_owned(),
        }
    }

    fn still_waiting(&self, futures: &[Wait], test: &Trace) -> String {
        let future = |wait| format!("The future is waiting:\n{}", self.wait(wait));
        let mut parts: Vec<_> = futures.iter().map(future).collect();
        let chains = futures.iter().flat_map(|wait| wait.trace.chains());
        let shown: Vec<_> = chains.flatten().map(|it| (it.file, it.line)).collect();
        let is_new = |chain: &Vec<Place>| !shown.contains(&(chain[0].file.clone(), chain[0].line));
        if !test.is_empty() && (futures.is_empty() || test.chains().iter().any(is_new)) {
            parts.push(format!("The test is waiting:\n{}", self.trace(test)));
        }
        if parts.is_empty() {
            parts.push("No line can be named: the await has not kept its waker.".to_owned());
        }
        parts.join("\n")
    }

    fn wait(&self, wait: &Wait) -> String {
        if !wait.trace.is_empty() {
            return self.trace(&wait.trace);
        }
        let unknown = format!(
            "    in the future given at {}, at an await that has not kept its waker",
            wait.caller
        );
        match &wait.last_seen {
            Some(seen) => format!(
                "{unknown}.\n    It is this one, or comes after it:\n{}",
                self.trace(seen)
            ),
            None => format!("{unknown}, so its line is not known"),
        }
    }

    fn trace(&self, trace: &Trace) -> String {
        let chains = trace.chains();
        let shown: Vec<_> = chains.iter().filter_map(|it| self.chain(it)).collect();
        match shown.is_empty() {
            true => NO_LINE_TABLES.to_owned(),
            false => shown.join("\n  and in another branch:\n"),
        }
    }

    fn chain(&self, chain: &[Place]) -> Option<String> {
        let own = || (0..chain.len()).filter(|&at| !chain[at].is_in_dependency());
        let main = own().find(|&at| chain[at].is_await).or(own().next())?;
        let (inside, place) = (&chain[..main], &chain[main]);
        let text = fs::read_to_string(&place.file).unwrap_or_default();
        let code = text.lines().nth((place.line as usize).saturating_sub(1));
        let mut lines = vec![format!("    --> {}", self.name(place))];
        lines.extend(code.map(|code| format!("     |  {}", code.trim())));
        let inner = inside.iter().find(|it| it.is_await).or(inside.first());
        lines.extend(inner.map(|place| format!("    inside {}", self.name(place))));
        let above = own().filter(|&at| at > main);
        lines.extend(above.map(|at| format!("    awaited at {}", self.name(&chain[at]))));
        Some(lines.join("\n"))
    }

    fn name(&self, place: &Place) -> String {
        let file = place.file.strip_prefix(&self.root).unwrap_or(&place.file);
        format!("{}:{}:{}", file.display(), place.line, place.column)
    }
}
