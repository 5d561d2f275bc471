//! An immutable history of prices, in which every tenth change remembers a map of the older ones.

use std::collections::HashMap;
use std::iter::successors;
use std::sync::{Arc, OnceLock};

// ANCHOR: change
struct Change {
    product: &'static str,
    price: u32,
    older: Option<Arc<Change>>,
    depth: usize,
    index: OnceLock<Index>,
}

type Index = HashMap<&'static str, Arc<Change>>;

fn add(older: Option<Arc<Change>>, product: &'static str, price: u32) -> Arc<Change> {
    let depth = older.as_ref().map_or(1, |change| change.depth + 1);
    Arc::new(Change {
        product,
        price,
        older,
        depth,
        index: OnceLock::new(), // empty
    })
}
// ANCHOR_END: change

// ANCHOR: build
fn build_index(checkpoint: &Arc<Change>) -> Index {
    println!("building the index of change {}", checkpoint.depth);
    let mut index = HashMap::new();
    for change in older_than(checkpoint) {
        index.entry(change.product).or_insert(change.clone());
    }
    index
}
// ANCHOR_END: build

// ANCHOR: shown
const SPACING: usize = 10;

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

fn newest_first(history: &Arc<Change>) -> impl Iterator<Item = &Arc<Change>> {
    successors(Some(history), |change| change.older.as_ref())
}

fn older_than(change: &Arc<Change>) -> impl Iterator<Item = &Arc<Change>> {
    newest_first(change).skip(1)
}

fn main() {
    let mut history = add(Some(add(None, "tea", 3)), "tea", 4);
    for _ in 3..=12 {
        history = add(Some(history), "milk", 2);
    }
    for product in ["milk", "tea", "coffee"] {
        println!("{product}: {:?}", price(&history, product));
    }
}
