//! An immutable account, in which every tenth entry remembers the sum of the older ones.

use std::iter::successors;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

static READ: AtomicUsize = AtomicUsize::new(0);

// ANCHOR: shown
const SPACING: usize = 10;

struct Entry {
    amount: i64,
    older: Option<Arc<Entry>>,
    /// 1 for the first entry, and one more for each later entry.
    depth: usize,
    /// The sum of all older entries. Only a checkpoint fills it in.
    older_sum: OnceLock<i64>,
}

impl Entry {
    fn balance(&self) -> i64 {
        let mut sum = 0;
        for entry in self.newest_first() {
            sum += entry.read_amount();
            if entry.depth.is_multiple_of(SPACING) {
                let older = entry.newest_first().skip(1); // skips `entry` itself
                let add_up = || older.map(Entry::read_amount).sum();
                return sum + entry.older_sum.get_or_init(add_up);
            }
        }
        sum
    }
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

fn pay(older: Option<Arc<Entry>>) -> Arc<Entry> {
    Arc::new(Entry {
        amount: 5,
        depth: older.as_ref().map_or(1, |entry| entry.depth + 1),
        older,
        older_sum: OnceLock::new(),
    })
}

fn entries_read(account: &Entry) -> usize {
    assert_eq!(account.balance(), 5 * account.depth as i64);
    READ.swap(0, SeqCst)
}

fn main() {
    let account = (1..100).fold(pay(None), |older, _| pay(Some(older)));
    let first = entries_read(&account);
    let again = entries_read(&account);
    let later = entries_read(&pay(Some(account)));
    println!("first {first}, again {again}, after a payment {later}");
}
