//! Turns what was recorded into the learner's lines, and a few events.

use std::time::Duration;

use canceltest::harness::{Place, Trace};

use super::Followed;

const MOST_EVENTS: usize = 12;

pub(super) struct Entry {
    pub at: Duration,
    pub what: Happening,
}

pub(super) enum Happening {
    /// With no trace, it finished.
    Polled(Followed, Option<Trace>),
    Interrupted {
        /// The one that was dropped, if any was.
        future: Option<Followed>,
        kind: Kind,
        text: String,
        label: String,
    },
    Stuck,
}

impl Entry {
    pub fn is_poll(&self) -> bool {
        matches!(self.what, Happening::Polled(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Wait,
    Cancel,
    Deadline,
    Finish,
}

#[derive(PartialEq)]
struct Event {
    at: Duration,
    kind: Kind,
    line: Option<u32>,
    text: String,
}

#[derive(Default)]
pub(super) struct Story {
    events: Vec<Event>,
    /// The futures that are waiting in the answer, the latest last.
    waiting: Vec<(Followed, Place)>,
    blamed: Option<(Place, String)>,
}

impl Story {
    pub fn of(mut entries: Vec<Entry>, lasted: Duration) -> Story {
        // A deadline is noted ahead of its time, which may never have come.
        entries.retain(|entry| entry.at <= lasted);
        entries.sort_by_key(|entry| entry.at);
        let mut story = Story::default();
        entries.into_iter().for_each(|entry| story.add(entry));
        story
    }

    fn add(&mut self, Entry { at, what }: Entry) {
        match what {
            Happening::Polled(future, trace) => {
                let was_waiting = self.take_wait(future).is_some();
                match trace.as_ref().and_then(await_in_answer) {
                    Some(place) => {
                        self.tell(at, Kind::Wait, Some(&place), "it waits");
                        self.waiting.push((future, place));
                    }
                    // It has not kept its waker, so it may wait anywhere.
                    None if trace.is_some_and(|trace| trace.is_empty()) => {}
                    None if was_waiting => self.tell(at, Kind::Finish, None, "it ends"),
                    None => {}
                }
            }
            Happening::Interrupted {
                future,
                kind,
                text,
                label,
            } => {
                let place = match future {
                    Some(future) => self.take_wait(future),
                    None => self.latest_wait(),
                };
                // A future that was not waiting in the answer is the check's own business.
                if place.is_some() || future.is_none() {
                    self.tell(at, kind, place.as_ref(), &text);
                }
                self.blame(place, label);
            }
            Happening::Stuck => self.blame(self.latest_wait(), "waiting here for ever".to_owned()),
        }
    }

    fn take_wait(&mut self, future: Followed) -> Option<Place> {
        let index = self.waiting.iter().position(|wait| wait.0 == future)?;
        Some(self.waiting.remove(index).1)
    }

    fn latest_wait(&self) -> Option<Place> {
        self.waiting.last().map(|wait| wait.1.clone())
    }

    fn blame(&mut self, place: Option<Place>, label: String) {
        if let Some(place) = place {
            self.blamed = Some((place, label));
        }
    }

    fn tell(&mut self, at: Duration, kind: Kind, place: Option<&Place>, text: &str) {
        let event = Event {
            at,
            kind,
            line: place.map(|place| place.line),
            text: text.to_owned(),
        };
        if self.events.last() != Some(&event) {
            self.events.push(event);
        }
    }

    /// `FILE:LINE:COLUMN:LABEL`
    pub fn at(&self) -> Option<String> {
        let (place @ Place { line, column, .. }, label) = self.blamed.as_ref()?;
        Some(format!("{}:{line}:{column}:{label}", answer_file(place)?))
    }

    /// A line for each event: `MILLISECONDS<TAB>KIND<TAB>LINE<TAB>TEXT`.
    pub fn trace(&self) -> Option<String> {
        let has_waited = self.events.iter().any(|event| event.kind == Kind::Wait);
        if !has_waited || self.events.last()?.at.is_zero() {
            return None;
        }
        let shown = self.most_telling();
        let row = |(place, &index): (usize, &usize)| {
            let Event {
                at,
                kind,
                line,
                text,
            } = &self.events[index];
            let kind = format!("{kind:?}").to_lowercase();
            let line = line.map_or_else(String::new, |line| line.to_string());
            let more = match shown.get(place + 1).map_or(0, |next| next - index - 1) {
                0 => "",
                _ => " (what follows is left out)",
            };
            format!("{}\t{kind}\t{line}\t{text}{more}", at.as_millis())
        };
        Some(Vec::from_iter(shown.iter().enumerate().map(row)).join("\n"))
    }

    /// The events nearest to the start, to the end, or to anything but a wait.
    fn most_telling(&self) -> Vec<usize> {
        let last = self.events.len() - 1;
        let is_landmark = |&at: &usize| at == 0 || at == last || self.events[at].kind != Kind::Wait;
        let landmarks = Vec::from_iter((0..=last).filter(is_landmark));
        let distance = |at: usize| landmarks.iter().map(|it| it.abs_diff(at)).min();
        let mut shown = Vec::from_iter(0..=last);
        shown.sort_by_key(|&at| (distance(at), at != 0, last - at));
        shown.truncate(MOST_EVENTS);
        shown.sort_unstable();
        shown
    }
}

/// The innermost await in the answer, or else the line of its hand-written `poll`.
fn await_in_answer(trace: &Trace) -> Option<Place> {
    let places = trace.chains().into_iter().flatten();
    let in_answer = places.filter(|place| answer_file(place).is_some());
    in_answer.min_by_key(|place| !place.is_await)
}

/// `exercises/CHAPTER/NAME.rs`, which checks reach as `checks/../NAME.rs`.
fn answer_file(place: &Place) -> Option<String> {
    let path = place.file.to_str()?.replace('\\', "/");
    let path = path.replace("/checks/../", "/");
    match Vec::from_iter(path.rsplit('/').take(3))[..] {
        [name, chapter, "exercises"] => Some(format!("exercises/{chapter}/{name}")),
        _ => None,
    }
}
