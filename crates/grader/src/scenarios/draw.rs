//! The one source of a scenario's values. It leans towards the edges, where the mistakes are.
//!
//! Every value comes from a few recorded choices, and a smaller choice gives a simpler value. So
//! shrinking needs to know nothing about a scenario.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;

use crate::time::{millis, secs};

const LETTERS: [char; 8] = ['a', 'é', 'b', ' ', '日', 'Z', '🦀', '7'];

/// Draws the values of one scenario.
#[derive(Debug)]
pub struct Draw {
    /// Without it, the choices are a replay, and are 0 once they run out.
    random: Option<Rng>,
    choices: Vec<u64>,
    used: usize,
    times: Vec<Duration>,
    has_tie: bool,
}

/// When something happens to the answer, such as a cancel or a reader's leaving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// It does not.
    Never,
    /// After the answer's future was made, but before its first poll.
    BeforeFirstPoll,
    /// This long after the start, which may be no time at all.
    At(Duration),
}

impl When {
    /// The time, with 0 for before the first poll.
    pub fn time(self) -> Option<Duration> {
        match self {
            When::Never => None,
            When::BeforeFirstPoll => Some(Duration::ZERO),
            When::At(time) => Some(time),
        }
    }
}

/// It ends a sentence such as "The context was cancelled".
impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            When::Never => f.write_str("at no time"),
            When::BeforeFirstPoll => f.write_str("before the first poll"),
            When::At(time) => write!(f, "at {time:?}"),
        }
    }
}

impl Draw {
    pub(super) fn seeded(seed: u64) -> Draw {
        let random = Some(Rng::with_seed(seed));
        Draw {
            random,
            ..Draw::replay(Vec::new())
        }
    }

    pub(super) fn replay(choices: Vec<u64>) -> Draw {
        Draw {
            random: None,
            choices,
            used: 0,
            times: Vec::new(),
            has_tie: false,
        }
    }

    pub(super) fn choices(&self) -> &[u64] {
        &self.choices[..self.used]
    }

    pub(super) fn has_tie(&self) -> bool {
        self.has_tie
    }

    /// From 0 to `most`. When it is not replayed, `lean` draws it.
    fn choose(&mut self, most: u64, lean: &dyn Fn(&mut Rng) -> u64) -> u64 {
        if self.used == self.choices.len() {
            self.choices.push(self.random.as_mut().map_or(0, lean));
        }
        let choice = &mut self.choices[self.used];
        *choice = most.min(*choice);
        self.used += 1;
        *choice
    }

    /// An index below `count`, each as likely as another. It shrinks towards 0.
    pub fn index(&mut self, count: usize) -> usize {
        let most = count as u64 - 1;
        self.choose(most, &|random| random.u64(..=most)) as usize
    }

    /// One of these. Put the simplest first.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.index(options.len())]
    }

    /// True about once in `times`. It shrinks towards false.
    pub fn one_in(&mut self, times: u64) -> bool {
        self.choose(1, &|random| u64::from(random.u64(..times) == 0)) == 1
    }

    /// A value up to `most`: often 0, 1, `most` or nearly that, and otherwise of any magnitude.
    pub fn number(&mut self, most: u64) -> u64 {
        self.choose(most, &|random| match random.u8(..8) {
            0 => 0,
            1 => 1,
            2 => most,
            3 => most.saturating_sub(1),
            4 | 5 => random.u64(..=most.min(9)),
            _ => random.u64(..=most),
        })
    }

    /// How many of something there are, up to `most`: often none, one or two.
    pub fn size(&mut self, most: usize) -> usize {
        let most = most as u64;
        self.choose(most, &|random| match random.u8(..8) {
            small @ 0..3 => small.into(),
            3 => most,
            _ => random.u64(..=most),
        }) as usize
    }

    /// A capacity or a count that a caller asks for: a [`size`](Self::size), or `usize::MAX`.
    pub fn size_or_max(&mut self, most: usize) -> usize {
        if self.one_in(8) {
            usize::MAX
        } else {
            self.size(most)
        }
    }

    /// How often the answer is called on the same state: once, twice or three times.
    pub fn calls(&mut self) -> usize {
        1 + self.index(3)
    }

    /// The numbers below `count` in any order, for events that happen in the same instant.
    pub fn order(&mut self, count: usize) -> Vec<usize> {
        let mut left = Vec::from_iter(0..count);
        Vec::from_iter(
            (1..=count)
                .rev()
                .map(|count| left.remove(self.index(count))),
        )
    }

    /// How long something takes, in whole milliseconds. It is often zero, or equal to an earlier time
    /// of this scenario, to the sum of the last few, or a millisecond off those. Now and then it is
    /// hours.
    pub fn delay(&mut self) -> Duration {
        let kinds = [0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7];
        let kind = self.choose(7, &|random| kinds[random.usize(..kinds.len())]);
        // Always two choices, so that shrinking the first does not shift those that follow.
        let amount = self.choose(49, &|random| match random.bool() {
            true => random.u64(..4),
            false => random.u64(..50),
        });
        let back = 1 + amount as usize % self.times.len().max(1);
        let recent = &self.times[self.times.len().saturating_sub(back)..];
        let earlier = recent.first().copied().unwrap_or(secs(1));
        let time = match kind {
            0 => Duration::ZERO,
            1 => secs(1 + amount % 5),
            2 => earlier,
            3 => recent.iter().take(4).sum::<Duration>().min(secs(86_400)),
            4 => millis(100 * (amount + 1)),
            5 => earlier + millis(1),
            6 => earlier.saturating_sub(millis(1)),
            _ => secs(3600 * (1 + amount % 3)),
        };
        self.has_tie |= kind == 3 || time.is_zero() || self.times.contains(&time);
        self.times.push(time);
        time
    }

    /// A time limit that a caller gives: a [`delay`](Self::delay), or `Duration::MAX` for none.
    pub fn limit(&mut self) -> Duration {
        if self.one_in(6) {
            Duration::MAX
        } else {
            self.delay()
        }
    }

    /// When an event comes.
    pub fn when(&mut self) -> When {
        match self.index(6) {
            0 => When::Never,
            1 => {
                self.tie();
                When::BeforeFirstPoll
            }
            _ => When::At(self.delay()),
        }
    }

    /// How long after it was made a future is first polled. Mostly that is at once.
    pub fn late_start(&mut self) -> Duration {
        if self.one_in(4) {
            self.delay()
        } else {
            Duration::ZERO
        }
    }

    /// Up to `most` characters, of one to four bytes each.
    pub fn text(&mut self, most: usize) -> String {
        (0..self.size(most)).map(|_| self.pick(&LETTERS)).collect()
    }

    /// The lengths of the pieces in which `length` bytes arrive, none of them empty. A cut may fall
    /// anywhere, also inside a character.
    pub fn pieces(&mut self, mut length: usize) -> Vec<usize> {
        let mut pieces = Vec::new();
        while length > 0 {
            let piece = match self.size(length - 1) {
                0 => length,
                shorter => shorter,
            };
            pieces.push(piece);
            length -= piece;
        }
        pieces
    }

    /// Says that two things happen at once in this scenario, so that it is run several times. Equal
    /// times say that by themselves.
    pub fn tie(&mut self) {
        self.has_tie = true;
    }
}
