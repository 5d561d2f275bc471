//! This chain has explicit keys, so that the tests can count *steps*. A step is one comparison,
//! hash or clone of a key. A lookup is *quick* if it takes at most 40 steps, allocates nothing, and
//! does not loop over all the links, not even to count them.
//!
//! Today a lookup takes a step for each link. Change the chain, so that:
//! - the first lookup that has to search the whole chain takes at most 10 steps for each link.
//!   This lookup may build an index;
//! - after that, each lookup in that chain is quick, at any depth and also for an absent key;
//! - if you then add 10 values, with a lookup after each, at least 8 of those lookups are quick.
//!   The other two may build a new index;
//! - in a chain of up to 10 values, even the first lookup is quick;
//! - `with` takes at most 2 steps, and asks for no more memory in a long chain than in a short one.
//!
//! Keep what works: the newest value for a key wins, no chain sees a child's or a sibling's value,
//! keys with the same hash stay apart, a value is dropped with its last chain, dropping a long
//! chain takes little stack, and a `Chain` is `Send` and `Sync`.
//!
//! Keys with the same hash need no special code. The limits allow one extra comparison for each.

use std::hash::Hash;
use std::iter::successors;
use std::sync::Arc;

pub struct Chain<K, V> {
    newest: Option<Arc<Link<K, V>>>,
}

struct Link<K, V> {
    key: K,
    value: V,
    older: Chain<K, V>,
}

impl<K: Clone + Eq + Hash, V> Chain<K, V> {
    pub fn empty() -> Self {
        Chain { newest: None }
    }

    pub fn with(&self, key: K, value: V) -> Self {
        let older = Chain {
            newest: self.newest.clone(),
        };
        Chain {
            newest: Some(Arc::new(Link { key, value, older })),
        }
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let link = self.links().find(|link| link.key == *key)?;
        Some(&link.value)
    }

    /// Newest first.
    fn links(&self) -> impl Iterator<Item = &Arc<Link<K, V>>> {
        successors(self.newest.as_ref(), |link| link.older.newest.as_ref())
    }
}

/// Without this, dropping a long chain would take a stack frame for each link.
impl<K, V> Drop for Chain<K, V> {
    fn drop(&mut self) {
        let mut next = self.newest.take();
        while let Some(mut link) = next {
            next = Arc::get_mut(&mut link).and_then(|link| link.older.newest.take());
        }
    }
}
