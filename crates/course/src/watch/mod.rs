//! `cargo course`: grades each save, and serves the book.
//!
//! Threads send events down one channel. `state` decides what each means, this module carries
//! that out, and `screen` or `lines` shows the result. Between events every thread is asleep.

mod book_server;
mod input;
mod lines;
mod saves;
mod screen;
mod state;
mod text;

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::Duration;
use std::{env, mem};

use anyhow::{Result, ensure};

use crate::catalogue::{Course, Exercise};
use crate::grading::process::Stop;
use crate::grading::{Grader, Toolchain};
use crate::live::Board;
use crate::starters::Starters;
use crate::verdict::{Lesson, Step, Verdict};
use crate::{progress, reset};
use lines::Lines;
use screen::Screen;
use state::{Book, Effect, Entry, Event, Graded, Job, State, View};

/// How long a file may be missing or empty while an editor is still writing it.
const HALF_SAVED: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Look for saves five times a second, for folders that send no events: WSL, Docker, NFS
    #[arg(long)]
    poll: bool,
    /// Neither serve the book nor install mdBook
    #[arg(long)]
    no_book: bool,
    /// Serve the book on this port of 127.0.0.1, or on another if it is taken
    #[arg(long, default_value = "3000")]
    port: u16,
}

pub fn run(course: &Course, options: &Options) -> Result<bool> {
    ensure!(!course.exercises.is_empty(), "the book sets no exercise");
    let starters = Starters::load(&course.root)?;
    let (events, inbox) = mpsc::channel();
    let toolchain = Toolchain::build_in_view(&course.root)?;
    saves::watch(course, options.poll, events.clone())?;
    #[cfg(unix)]
    input::signals(events.clone())?;
    let display = Display::open(course, events.clone())?;
    let board = (!options.no_book).then(|| {
        book_server::start(&course.root, options.port, events.clone());
        Board::new(course)
    });
    let grader = Grader {
        root: &course.root,
        toolchain: &toolchain,
    };
    thread::scope(|scope| {
        let session = Session {
            course,
            starters: &starters,
            grader: &grader,
            scope,
            board,
            events,
            running: Stop::default(),
        };
        session.run(&inbox, display)
    })?;
    Ok(true)
}

enum Display {
    Screen(Screen),
    Lines(Box<Lines>),
}

impl Display {
    fn open(course: &Course, events: Sender<Event>) -> Result<Display> {
        let is_plain = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || env::var_os("TERM").is_some_and(|term| term == "dumb")
            || !(io::stdin().is_terminal() && io::stdout().is_terminal());
        if is_plain {
            input::lines(course, events)?;
            return Ok(Display::Lines(Box::new(Lines::start()?)));
        }
        let screen = Screen::enter()?;
        input::keys(events);
        Ok(Display::Screen(screen))
    }

    fn draw(&mut self, course: &Course, state: &mut State) -> Result<()> {
        match self {
            Display::Screen(screen) => state.scroll = screen.draw(course, state)?,
            Display::Lines(lines) => {
                lines.draw(course, state)?;
                // A printed list does not stay open.
                if matches!(state.view, View::List { .. }) {
                    state.view = View::Exercise;
                }
            }
        }
        Ok(())
    }
}

struct Session<'scope, 'a> {
    course: &'a Course,
    starters: &'a Starters,
    grader: &'a Grader<'a>,
    scope: &'scope Scope<'scope, 'a>,
    board: Option<Board>,
    events: Sender<Event>,
    running: Stop,
}

impl Session<'_, '_> {
    fn run(mut self, inbox: &Receiver<Event>, mut display: Display) -> Result<()> {
        let Course { root, exercises } = self.course;
        let book = self.board.as_ref().map_or(Book::Off, |_| Book::Starting);
        let (mut state, effects) = State::new(exercises.len(), self.last_edited(), book);
        let mut effects = VecDeque::from(effects);
        loop {
            while let Some(effect) = effects.pop_front() {
                match effect {
                    Effect::Quit => return Ok(()),
                    Effect::Grade(job) => self.grade(job),
                    Effect::Publish(at) => self.publish(&exercises[at], &state.entries[at]),
                    Effect::Hint(at) => {
                        let (shown, warnings) = progress::next_hint(root, &exercises[at]);
                        effects.extend(state.handle(Event::Hinted(shown)));
                        effects.extend(state.handle(Event::Notice(warnings.join("\n"))));
                    }
                    Effect::Reset(at) => {
                        effects.extend(state.handle(Event::Notice(self.reset(&exercises[at]))));
                    }
                }
            }
            display.draw(self.course, &mut state)?;
            effects.extend(state.handle(inbox.recv()?));
        }
    }

    /// Where the learner left off, which the files tell without anything being stored.
    fn last_edited(&self) -> usize {
        let Course { root, exercises } = self.course;
        let edited = (exercises.iter().enumerate().rev())
            .filter(|(_, exercise)| !self.starters.is_untouched(root, exercise));
        let last = edited.max_by_key(|(_, exercise)| saves::modified(&root.join(exercise.file())));
        last.map_or(0, |(at, _)| at)
    }

    fn grade(&mut self, job: Job) {
        mem::take(&mut self.running).ask();
        let (grader, starters) = (self.grader, self.starters);
        let exercise = &self.course.exercises[job.exercise];
        if let Some(board) = &self.board {
            board.grading(exercise);
        }
        let (stop, events) = (self.running.clone(), self.events.clone());
        self.scope.spawn(move || {
            stop.govern_this_thread();
            let mut verdict = grader.grade_file_alone(exercise);
            if let Ok(Verdict::Refused(Step::File, _)) = verdict {
                thread::sleep(HALF_SAVED);
                verdict = grader.grade_file_alone(exercise);
            }
            let graded = Graded {
                verdict: verdict.map_err(|error| format!("{error:#}")),
                untouched: starters.is_untouched(grader.root, exercise),
            };
            let _ = events.send(Event::Graded(job, graded));
        });
        if let Some(board) = &self.board {
            board.publish();
        }
    }

    fn publish(&self, exercise: &Exercise, entry: &Entry) {
        if let (Some(board), Some(graded)) = (&self.board, &entry.graded) {
            // Without some verdict, the page would say "grading" for ever.
            let verdict = graded.verdict.clone().unwrap_or_else(|error| {
                let hint = "Your answer is not to blame. Mend this, then press r in the terminal.";
                Verdict::Refused(Step::File, Lesson::new("it can be graded", error, hint))
            });
            board.set(exercise, &verdict);
            board.publish();
        }
    }

    fn reset(&self, exercise: &Exercise) -> String {
        match reset::to_starter(self.course, exercise) {
            Ok(Some(backup)) => format!("Reset. Your version is in {}", backup.display()),
            Ok(None) => "Reset. There was no work of yours to back up.".to_owned(),
            Err(error) => format!("{error:#}"),
        }
    }
}

impl Drop for Session<'_, '_> {
    fn drop(&mut self) {
        self.running.ask();
    }
}
