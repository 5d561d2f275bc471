//! Takes a note at each place where a future arranges to be woken.
//!
//! A future that waits clones its waker, or calls it, from inside the await at which it waits.

use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use crate::raw_waker::{self, Hooks};

/// One poll of a future whose output goes elsewhere. Code that takes it is compiled only once.
pub(crate) type PollFn<'a> = &'a mut dyn FnMut(&mut Context) -> Poll<()>;

/// The notes of one poll.
#[derive(Debug)]
pub(crate) struct Notes<T> {
    /// Of the wake-ups that are still arranged afterwards, in order.
    pub arranged: Vec<Arc<T>>,
    /// Of the last clone that was dropped again: its await is over, or has lost its wake-up.
    pub dropped: Option<Arc<T>>,
}

pub(crate) fn watch<T: Send + Sync + 'static>(
    cx: &mut Context,
    take_note: fn() -> T,
    future: PollFn,
) -> (Poll<()>, Notes<T>) {
    let notes = Arc::new(Mutex::new(Some(Vec::new())));
    // A new waker for each poll, since tokio does not clone one that it already has.
    let waker = raw_waker::waker(Spy {
        task: cx.waker().clone(),
        take_note,
        notes: notes.clone(),
        role: Role::Original,
    });
    let poll = future(&mut Context::from_waker(&waker));
    let (mut arranged, mut dropped) = (Vec::new(), None);
    for Note { value, woke } in notes.lock().unwrap().take().unwrap_or_default() {
        match woke || Arc::strong_count(&value) > 1 {
            true => arranged.push(value),
            false => dropped = Some(value),
        }
    }
    (poll, Notes { arranged, dropped })
}

struct Spy<T> {
    task: Waker,
    take_note: fn() -> T,
    /// `None` once the poll is over.
    notes: Arc<Mutex<Option<Vec<Note<T>>>>>,
    role: Role<T>,
}

enum Role<T> {
    Original,
    /// It shares its note, whose count of owners then shows whether the clone still exists.
    Clone {
        _note: Option<Arc<T>>,
    },
}

struct Note<T> {
    value: Arc<T>,
    woke: bool,
}

impl<T> Spy<T> {
    fn note(&self, woke: bool) -> Option<Arc<T>> {
        let mut notes = self.notes.lock().unwrap();
        let notes = notes.as_mut()?;
        let value = Arc::new((self.take_note)());
        notes.push(Note {
            value: value.clone(),
            woke,
        });
        Some(value)
    }
}

impl<T> Clone for Spy<T> {
    fn clone(&self) -> Self {
        Spy {
            task: self.task.clone(),
            take_note: self.take_note,
            notes: self.notes.clone(),
            role: Role::Clone {
                _note: self.note(false),
            },
        }
    }
}

impl<T: Send + Sync + 'static> Hooks for Spy<T> {
    fn wake(&self) {
        // A clone is called by whoever ends the wait, from some other line.
        if let Role::Original = self.role {
            self.note(true);
        }
        self.task.wake_by_ref();
    }
}
