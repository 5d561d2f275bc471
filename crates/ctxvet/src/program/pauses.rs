//! Whether an await can really suspend. A future can be dropped only where it does.

use super::Code;
use crate::flow::{Id, Kind, is_among};

const LOCKS: &str = "lock lock_owned read write read_owned write_owned upgradable_read";
/// What the concurrent maps call the methods that wait for a bucket's lock.
const MAP_LOCKS: &str = "entry_async get_async insert_async upsert_async remove_async read_async \
    update_async contains_async";

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    /// It is an `async fn` with nothing to wait for.
    #[default]
    Never,
    /// Only while another task holds a lock.
    OnLock,
    /// On a future that was made elsewhere, and may have finished by now.
    Unknown,
    /// On input or output, a channel, a timer, or another crate's function.
    Long,
}

impl Pause {
    /// What a finding takes on trust if it needs at least the pause `wanted`.
    pub fn assumption(self, wanted: Pause) -> Option<&'static str> {
        (self < wanted).then_some(match self {
            Pause::OnLock => "another task holds the lock just then",
            _ => "the awaited future is not ready yet",
        })
    }
}

fn longest(pauses: impl Iterator<Item = Pause>) -> Pause {
    let mut longest = Pause::Never;
    for pause in pauses {
        longest = longest.max(pause);
        if longest == Pause::Long {
            break;
        }
    }
    longest
}

impl Code<'_> {
    pub fn pause_at(self, id: Id) -> Pause {
        longest(self.awaited_at(id).iter().map(|&it| self.pause_of(it)))
    }

    /// The first of these nodes that has the longest pause, if any has one.
    pub fn longest_pause(self, waits: impl Iterator<Item = Id>) -> Option<Id> {
        let mut best = (Pause::Never, None);
        for wait in waits {
            match self.pause_at(wait) {
                Pause::Long => return Some(wait),
                pause if pause > best.0 => best = (pause, Some(wait)),
                _ => {}
            }
        }
        best.1
    }

    /// That of the future which this function gives.
    pub(super) fn own_pause(self) -> Pause {
        match self.function.is_async {
            true => self.pause_in(self.root()),
            false => self.pause_of(self.root()),
        }
    }

    fn pause_in(self, frame: Id) -> Pause {
        longest(self.in_frame(frame).into_iter().map(|it| self.pause_at(it)))
    }

    fn pause_of(self, future: Id) -> Pause {
        // Code from elsewhere may implement a trait.
        let of_callee = |it: Code| match it.function.gives_future() {
            true if it.is_in_trait() => Pause::Long,
            true => it.summary().pause,
            false => Pause::Unknown,
        };
        let of_part = |part: Id| match (self.kind(part), self.children(part)) {
            (Kind::Async, _) => self.pause_in(part),
            _ if self.is_resolved(part) => longest(self.callees(part).map(of_callee)),
            (Kind::Method(name), [_]) if is_among(name, LOCKS) => Pause::OnLock,
            (Kind::Method(name), _) if is_among(name, MAP_LOCKS) => Pause::OnLock,
            (Kind::Method(name), _) if is_among(name, "unwrap expect clone") => Pause::Unknown,
            (Kind::Method(_) | Kind::Call(_), _) => Pause::Long,
            _ => Pause::Unknown,
        };
        // `parts_of` looks through `run`, as in `ctx.run(future)`, but it is seldom only a wrapper.
        if self.callee(future) == "run" && !self.is_resolved(future) {
            return Pause::Long;
        }
        longest(self.parts_of(future).into_iter().map(of_part))
    }
}
