//! Turns what was recorded into the learner's lines, and a few events.

use std::time::Duration;

use super::Followed;
use super::answer::{Line, Whereabouts};

const MOST_EVENTS: usize = 12;

/// `W` says where a future is, and is slow to read.
pub(super) struct Entry<W> {
    pub at: Duration,
    pub what: Happening<W>,
}

pub(super) enum Happening<W> {
    Polled(Followed, W),
    Interrupted {
        /// The one that was dropped, if any was.
        future: Option<Followed>,
        kind: Kind,
        text: String,
        label: String,
    },
    Stuck,
}

impl<W> Entry<W> {
    pub fn polled(&self) -> Option<Followed> {
        match self.what {
            Happening::Polled(future, _) => Some(future),
            _ => None,
        }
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
    waiting: Vec<(Followed, Line)>,
    blamed: Option<(Line, String)>,
}

impl Story {
    pub fn of<W>(
        mut entries: Vec<Entry<W>>,
        lasted: Duration,
        read: fn(W) -> Whereabouts,
    ) -> Story {
        // A deadline is noted ahead of its time, which may never have come.
        entries.retain(|entry| entry.at <= lasted);
        entries.sort_by_key(|entry| entry.at);
        let mut story = Story::default();
        entries.into_iter().for_each(|entry| story.add(entry, read));
        story
    }

    fn add<W>(&mut self, Entry { at, what }: Entry<W>, read: fn(W) -> Whereabouts) {
        match what {
            Happening::Polled(future, whereabouts) => {
                let was_waiting = self.take_wait(future).is_some();
                match read(whereabouts) {
                    Whereabouts::InAnswer(place) => {
                        self.tell(at, Kind::Wait, Some(&place), "it waits");
                        self.waiting.push((future, place));
                    }
                    Whereabouts::Outside if was_waiting => {
                        self.tell(at, Kind::Finish, None, "it ends")
                    }
                    Whereabouts::Outside | Whereabouts::Unknown => {}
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

    fn take_wait(&mut self, future: Followed) -> Option<Line> {
        let index = self.waiting.iter().position(|wait| wait.0 == future)?;
        Some(self.waiting.remove(index).1)
    }

    fn latest_wait(&self) -> Option<Line> {
        self.waiting.last().map(|wait| wait.1.clone())
    }

    fn blame(&mut self, place: Option<Line>, label: String) {
        if let Some(place) = place {
            self.blamed = Some((place, label));
        }
    }

    fn tell(&mut self, at: Duration, kind: Kind, place: Option<&Line>, text: &str) {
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
        let (Line { file, line, column }, label) = self.blamed.as_ref()?;
        Some(format!("{file}:{line}:{column}:{label}"))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::millis;

    type Step = (u64, Happening<Whereabouts>);

    fn story(steps: impl IntoIterator<Item = Step>, lasted: u64) -> Story {
        let entry = |(at, what)| Entry {
            at: millis(at),
            what,
        };
        Story::of(
            steps.into_iter().map(entry).collect(),
            millis(lasted),
            |it| it,
        )
    }

    fn waits(future: usize, line: u32) -> Happening<Whereabouts> {
        let (file, column) = ("a.rs".to_owned(), 9);
        Happening::Polled(
            Followed(future),
            Whereabouts::InAnswer(Line { file, line, column }),
        )
    }

    fn interrupted(future: Option<usize>, kind: Kind) -> Happening<Whereabouts> {
        Happening::Interrupted {
            future: future.map(Followed),
            kind,
            text: "stop".to_owned(),
            label: format!("{kind:?} here"),
        }
    }

    #[test]
    fn a_deadline_is_told_at_its_time_if_that_came() {
        let steps = [
            (5, interrupted(None, Kind::Deadline)),
            (50, interrupted(None, Kind::Deadline)),
            (0, waits(1, 3)),
            (0, waits(1, 3)),
            (2, waits(1, 4)),
            (3, Happening::Polled(Followed(2), Whereabouts::Outside)),
            (8, Happening::Polled(Followed(1), Whereabouts::Outside)),
        ];
        let story = story(steps, 8);
        assert_eq!(story.at().unwrap(), "a.rs:4:9:Deadline here");
        let rows = "0\twait\t3\tit waits\n2\twait\t4\tit waits\n5\tdeadline\t4\tstop\n8\tfinish\t\tit ends";
        assert_eq!(story.trace().unwrap(), rows);
    }

    #[test]
    fn a_drop_blames_its_own_future_and_needs_no_timeline_if_no_time_passed() {
        let drop = |future| (0, interrupted(Some(future), Kind::Cancel));
        let story = story([(0, waits(1, 3)), (0, waits(2, 4)), drop(1), drop(7)], 9);
        assert_eq!(story.at().unwrap(), "a.rs:3:9:Cancel here");
        assert_eq!(story.trace(), None);
    }

    #[test]
    fn a_hang_blames_no_line_that_the_future_may_have_left() {
        let stuck = story([(0, waits(1, 3)), (9, Happening::Stuck)], 9);
        assert_eq!(stuck.at().unwrap(), "a.rs:3:9:waiting here for ever");
        let unknown = (1, Happening::Polled(Followed(1), Whereabouts::Unknown));
        let lost = story([(0, waits(1, 3)), unknown, (9, Happening::Stuck)], 9);
        assert_eq!((lost.at(), lost.trace()), (None, None));
    }

    #[test]
    fn a_long_story_keeps_its_ends_and_its_cancel() {
        let steps = (0..100).map(|at| (at, waits(1, 3)));
        let story = story(steps.chain([(50, interrupted(None, Kind::Cancel))]), 99);
        let trace = story.trace().unwrap();
        assert_eq!(trace.lines().count(), MOST_EVENTS);
        for row in ["0\twait", "50\twait", "50\tcancel", "51\twait", "99\twait"] {
            assert!(trace.lines().any(|line| line.starts_with(row)), "{trace}");
        }
        assert_eq!(trace.matches("left out").count(), 2);
    }
}
