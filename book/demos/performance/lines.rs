//! Lays four values out in a model of memory, and prints the cache lines that reading them needs.

use std::collections::BTreeSet;

use grader::heap::{Counting, measure};
use textbook::Chain;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const LINE: usize = 64;

/// The real size of the link that holds `value`.
fn link_bytes<T: Send + Sync + 'static>(value: T) -> usize {
    measure(|| Chain::default().with(value)).1.bytes
}

/// The links are `gap` bytes apart. Reading one loads each line that it lies on.
fn walk(lane: &str, links: usize, size: usize, gap: usize) {
    let mut loaded = BTreeSet::new();
    for link in (0..links).rev() {
        let start = link * (size + gap);
        let lines = start / LINE..=(start + size - 1) / LINE;
        let new = lines.filter(|&line| loaded.insert(line)).count();
        let (note, tone) = match new {
            0 => ("is already loaded".to_owned(), "live"),
            1 => ("loads 1 cache line".to_owned(), "bad"),
            _ => (format!("loads {new} cache lines"), "bad"),
        };
        println!("{lane} | at byte {start} | {note} | {tone}");
    }
}

fn main() {
    let layouts = Vec::from([("packed", 0), ("scattered", 1000)]);
    for &(lane, gap) in &layouts {
        walk(lane, 4, link_bytes(0_u64), gap);
    }
    walk("one struct", 1, link_bytes([0_u64; 4]), 0);
}
