//! An immutable history of prices, in which every tenth change remembers a map of the older ones.

use std::collections::HashMap;
use std::iter::successors;
use std::sync::{Arc, OnceLock};

// ANCHOR: shown
const SPACING: usize = 10;

/// For each product, the newest change of its price.
type Index = HashMap<&'static str, Arc<Change>>;

struct Change {
    product: &'static str,
    price: u32,
    older: Option<Arc<Change>>,
    depth: usize,
    /// Covers all older changes. Only a checkpoint fills it in.
    index: OnceLock<Index>,
}

fn price(history: &Arc<Change>, product: &str) -> Option<u32> {
    for change in newest_first(history) {
        if change.product == product {
            return Some(change.price);
        }
        if change.depth.is_multiple_of(SPACING) {
            let index = change.index.get_or_init(|| build_index(change));
            return index.get(product).map(|found| found.price);
        }
    }
    None
}
// ANCHOR_END: shown

// ANCHOR: build
fn build_index(checkpoint: &Arc<Change>) -> Index {
    println!("building the index of change {}", checkpoint.depth);
    let mut index = HashMap::new();
    for change in newest_first(checkpoint).skip(1) {
        index.entry(change.product).or_insert(change.clone());
    }
    index
}
// ANCHOR_END: build

fn newest_first(history: &Arc<Change>) -> impl Iterator<Item = &Arc<Change>> {
    successors(Some(history), |change| change.older.as_ref())
}

fn set(older: Option<Arc<Change>>, product: &'static str, price: u32) -> Arc<Change> {
    Arc::new(Change {
        product,
        price,
        depth: older.as_ref().map_or(1, |change| change.depth + 1),
        older,
        index: OnceLock::new(),
    })
}

fn main() {
    let mut history = set(Some(set(None, "tea", 3)), "tea", 4);
    for _ in 0..100 {
        history = set(Some(history), "milk", 2);
    }
    for product in ["milk", "tea", "coffee"] {
        println!("{product}: {:?}", price(&history, product));
    }
}
