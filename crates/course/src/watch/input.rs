//! Turns keys, typed lines and signals into events.

use std::io::{self, BufRead};
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::Result;
use crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};

use super::state::{Event, Key};
use grading::catalogue::Course;

const PAGE_ROWS: isize = 10;

pub fn keys(events: Sender<Event>) {
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            let _ = events.send(match event.as_key_press_event() {
                Some(key) => Event::Key(meaning(key)),
                None => Event::Resized,
            });
        }
        // The terminal is gone.
        let _ = events.send(Event::Key(Key::Quit));
    });
}

fn meaning(key: KeyEvent) -> Key {
    match key.code {
        KeyCode::Char('c' | 'd') if key.modifiers == KeyModifiers::CONTROL => Key::Quit,
        _ if key.modifiers.contains(KeyModifiers::CONTROL) => Key::Other,
        KeyCode::Char('q') => Key::Back,
        KeyCode::Up | KeyCode::Char('k') => Key::Move(-1),
        KeyCode::Down | KeyCode::Char('j') => Key::Move(1),
        KeyCode::PageUp => Key::Move(-PAGE_ROWS),
        KeyCode::PageDown | KeyCode::Char(' ') => Key::Move(PAGE_ROWS),
        KeyCode::Home | KeyCode::Char('g') => Key::Move(isize::MIN),
        KeyCode::End | KeyCode::Char('G') => Key::Move(isize::MAX),
        KeyCode::Enter => Key::Enter,
        KeyCode::Char(letter) => command(&letter.to_string()).unwrap_or(Key::Other),
        _ => Key::Other,
    }
}

fn command(word: &str) -> Option<Key> {
    Some(match word.to_lowercase().as_str() {
        "h" | "hint" => Key::Hint,
        "n" | "next" => Key::Next,
        "l" | "list" => Key::List,
        "r" | "re-run" => Key::Rerun,
        "x" | "reset" => Key::Reset,
        "y" | "yes" => Key::Yes,
        "q" | "quit" => Key::Quit,
        "" | "no" => Key::Other,
        _ => return None,
    })
}

/// A line is a command, or names an exercise. When the input ends, only this thread does.
pub fn lines(course: Course, events: Sender<Event>) {
    thread::spawn(move || {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            let word = line.trim();
            let key = command(word).map_or_else(|| jump(&course, word), Ok);
            let _ = events.send(Event::Key(*key.as_ref().unwrap_or(&Key::Other)));
            if let Err(error) = key {
                let _ = events.send(Event::Notice(format!("{error:#}")));
            }
        }
    });
}

fn jump(course: &Course, word: &str) -> Result<Key> {
    let id = &course.select_one(word)?.id;
    let before = course.exercises.iter().take_while(|other| other.id != *id);
    Ok(Key::Jump(before.count()))
}

/// Makes a request to end the process a clean exit, which restores the terminal.
#[cfg(unix)]
pub fn signals(events: Sender<Event>) -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::spawn(move || {
        for _ in signals.forever() {
            let _ = events.send(Event::Key(Key::Quit));
        }
    });
    Ok(())
}
