//! Request-scoped values: an immutable list, newest first, that forks at a merge.
//!
//! It is apart from the cancellation tree, so values make no check slower, and
//! timeouts make no lookup slower.

mod index;

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ptr;
use std::thread::LocalKey;

use crate::spares::Spares;
use crate::up::{Ancestor, Up};
use index::Index;

/// Up to this depth a lookup is a plain walk, and knows of no fork or index.
const SHORT: u32 = 10;
/// Up to this depth it is cheaper to visit a shared link twice than to remember it.
const FEW: u32 = 256;

/// A spare link keeps its box up to this size.
const SMALL_BOX: usize = 256;

pub(crate) type Values = Up<Link>;

pub(crate) struct Link {
    key: TypeId,
    /// Only a fork has a second, which is searched after all of the first.
    older: [Values; 2],
    /// No walk from here is longer. A fork counts as more than `SHORT`.
    depth: u32,
    index: Index,
    value: Box<dyn Slot>,
}

/// The value of a link that joins two lists.
struct Fork;

/// An `Option` of the key's type, so that its box can outlive the value.
trait Slot: Any + Send + Sync {
    fn clear(&mut self);
    fn type_name(&self) -> &'static str;
}

impl<T: Any + Send + Sync> Slot for Option<T> {
    fn clear(&mut self) {
        *self = None;
    }

    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }
}

impl Values {
    #[inline]
    pub(crate) fn with<T: Any + Send + Sync>(&self, value: T) -> Values {
        let mut link = Up::<Link>::blank();
        link.hold(value);
        link.depth = self.depth().saturating_add(1);
        link.older[0] = self.clone();
        Up::new(link)
    }

    pub(crate) fn merge(&self, other: &Values) -> Values {
        match (self.get(), other.get()) {
            (None, _) => other.clone(),
            (Some(first), Some(second)) if !ptr::eq(first, second) => {
                let mut fork = Up::<Link>::blank();
                fork.hold(Fork);
                let both = first.depth.saturating_add(second.depth);
                fork.depth = both.max(SHORT).saturating_add(1);
                fork.older = [self.clone(), other.clone()];
                Up::new(fork)
            }
            _ => self.clone(),
        }
    }

    // Left to the compiler, this stays a call, which on some processors doubles its time.
    #[inline(always)]
    pub(crate) fn lookup<T: Any>(&self) -> Option<&T> {
        let (mut link, key) = (self.get()?, TypeId::of::<T>());
        if link.depth > SHORT {
            link = link.find(key)?;
        }
        while link.key != key {
            link = link.older[0].get()?;
        }
        let slot: &dyn Any = &*link.value;
        slot.downcast_ref::<Option<T>>()?.as_ref()
    }

    /// The types that a lookup can find, nearest first.
    pub(crate) fn type_names(&self) -> Vec<&'static str> {
        let mut seen = BTreeSet::from([TypeId::of::<Fork>()]);
        let older = self.get().into_iter().flat_map(Link::walk);
        let links = [self].into_iter().chain(older).filter_map(Up::get);
        let visible = links.filter(|link| seen.insert(link.key));
        visible.map(|link| link.value.type_name()).collect()
    }

    #[inline]
    fn depth(&self) -> u32 {
        self.get().map_or(0, |link| link.depth)
    }
}

impl Link {
    /// Requests add the same types in the same order, and a list is freed newest
    /// first. So a spare link usually has a box of the very type that is wanted.
    #[inline]
    fn hold<T: Any + Send + Sync>(&mut self, value: T) {
        self.key = TypeId::of::<T>();
        let slot: &mut dyn Any = &mut *self.value;
        match slot.downcast_mut() {
            Some(slot) => *slot = Some(value),
            None => self.value = Box::new(Some(value)),
        }
    }

    /// The links older than this one, in the order of a lookup.
    fn walk(&self) -> impl Iterator<Item = &Values> {
        let (mut later, mut seen) = (Vec::new(), BTreeSet::new());
        let mut link = self;
        std::iter::from_fn(move || {
            let [mut next, second] = link.older.each_ref();
            if second.get().is_some() {
                later.push(second);
            }
            // A link with one owner has one way in, and needs no record.
            while !next.get().is_some_and(|link| {
                self.depth <= FEW || next.owners() == 1 || seen.insert(ptr::from_ref(link))
            }) {
                next = later.pop()?;
            }
            link = next;
            Some(next)
        })
    }
}

thread_local!(static SPARE_LINKS: Spares<Link> = const { Spares::usually(64) });

impl Ancestor for Link {
    const SPARES: &'static LocalKey<Spares<Link>> = &SPARE_LINKS;

    #[inline]
    fn empty(&mut self) -> &mut [Values; 2] {
        // The index goes while `older` still owns its links, so that nothing recurses.
        self.index = Index::default();
        match size_of_val(&*self.value) {
            ..=SMALL_BOX => self.value.clear(),
            _ => self.value = no_box(),
        }
        &mut self.older
    }
}

impl Default for Link {
    fn default() -> Link {
        Link {
            key: TypeId::of::<Infallible>(),
            older: Default::default(),
            depth: 0,
            index: Index::default(),
            value: no_box(),
        }
    }
}

/// It has no size, so nothing is allocated.
fn no_box() -> Box<dyn Slot> {
    Box::new(None::<Infallible>)
}
