//! A set of entries that leave by key.
//!
//! It is a B-tree and not a slab, because it must give memory back after a
//! burst even while one old entry stays. It keeps the order of arrival, so that
//! wake-ups and callbacks come in the same order on every run.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(NonZeroU64);

pub(crate) struct Registry<T> {
    entries: Entries<T>,
    issued: u64,
}

#[derive(Clone)]
pub(crate) struct Entries<T> {
    /// Older than all of `rest`. Most registries have one entry, and allocate nothing.
    first: Option<(Key, T)>,
    #[expect(
        clippy::box_collection,
        reason = "it makes a registry two words smaller"
    )]
    rest: Option<Box<BTreeMap<Key, T>>>,
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        let entries = Entries::NONE;
        Registry { entries, issued: 0 }
    }
}

impl<T> Registry<T> {
    #[inline]
    pub(crate) fn insert(&mut self, entry: T) -> Key {
        let key = Key(NonZeroU64::MIN.saturating_add(self.issued));
        self.issued += 1;
        if self.is_empty() {
            self.entries.first = Some((key, entry));
        } else {
            self.entries.rest.get_or_insert_default().insert(key, entry);
        }
        key
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key) -> Option<T> {
        match self.entries.first.take_if(|(first, _)| *first == key) {
            Some((_, entry)) => Some(entry),
            None => self.entries.rest.as_mut()?.remove(&key),
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        let Entries { first, rest } = &self.entries;
        first.is_none() && rest.as_ref().is_none_or(|rest| rest.is_empty())
    }

    pub(crate) fn entries(&self) -> &Entries<T> {
        &self.entries
    }

    #[inline]
    pub(crate) fn take_all(&mut self) -> Entries<T> {
        std::mem::replace(&mut self.entries, Entries::NONE)
    }
}

impl<T> Entries<T> {
    pub(crate) const NONE: Entries<T> = Entries {
        first: None,
        rest: None,
    };

    /// In the order of arrival.
    #[inline]
    pub(crate) fn for_each(self, mut take: impl FnMut(T)) {
        if let Some((_, entry)) = self.first {
            take(entry);
        }
        if let Some(rest) = self.rest {
            rest.into_values().for_each(take);
        }
    }
}
