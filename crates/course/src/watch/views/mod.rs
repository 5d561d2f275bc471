//! Shows the loop's state. A view is only ever lent the state to read.

mod lines;
mod live;
mod screen;
mod words;

use std::env;
use std::io::{self, IsTerminal};
use std::sync::mpsc::Sender;

use anyhow::Result;
use grading::catalogue::Course;

use super::input;
use super::state::{Event, State};
use lines::Lines;
pub use live::live_json;
use screen::Screen;

pub enum Terminal {
    Screen(Screen),
    Lines(Box<Lines>),
}

impl Terminal {
    pub fn open(course: &Course, events: Sender<Event>) -> Result<Terminal> {
        let is_plain = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || env::var_os("TERM").is_some_and(|term| term == "dumb")
            || !(io::stdin().is_terminal() && io::stdout().is_terminal());
        if is_plain {
            input::lines(course.clone(), events);
            return Ok(Terminal::Lines(Box::new(Lines::start()?)));
        }
        let screen = Screen::enter()?;
        input::keys(events);
        Ok(Terminal::Screen(screen))
    }

    /// Returns what the state cannot know without it.
    pub fn draw(&mut self, course: &Course, state: &State) -> Result<Event> {
        match self {
            Terminal::Screen(screen) => screen.draw(course, state).map(Event::ScrolledTo),
            Terminal::Lines(lines) => lines.draw(course, state).map(|()| Event::Printed),
        }
    }
}
