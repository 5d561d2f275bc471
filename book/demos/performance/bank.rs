//! An immutable account, whose entries remember a balance once they have worked it out.

use std::iter::successors;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

static READ: AtomicUsize = AtomicUsize::new(0);

// ANCHOR: shown
struct Entry {
    amount: i64,
    older: Option<Arc<Entry>>,
    remembered: OnceLock<i64>,
}

impl Entry {
    fn balance(&self) -> i64 {
        let add_up = || self.newest_first().map(Entry::read_amount).sum();
        *self.remembered.get_or_init(add_up)
    }
}

fn main() {
    let mut account = account_with(100);
    let first = entries_read(|| account.balance());
    let again = entries_read(|| account.balance());
    account = pay(Some(account), 5);
    let later = entries_read(|| account.balance());
    println!("first {first}, again {again}, after a payment {later}");
}
// ANCHOR_END: shown

impl Entry {
    fn newest_first(&self) -> impl Iterator<Item = &Entry> {
        successors(Some(self), |entry| entry.older.as_deref())
    }

    fn read_amount(&self) -> i64 {
        READ.fetch_add(1, SeqCst);
        self.amount
    }
}

fn pay(older: Option<Arc<Entry>>, amount: i64) -> Arc<Entry> {
    let remembered = OnceLock::new();
    Arc::new(Entry {
        amount,
        older,
        remembered,
    })
}

fn account_with(entries: i64) -> Arc<Entry> {
    (1..entries).fold(pay(None, 0), |older, amount| pay(Some(older), amount))
}

fn entries_read(ask: impl Fn() -> i64) -> usize {
    let before = READ.load(SeqCst);
    ask();
    READ.load(SeqCst) - before
}
