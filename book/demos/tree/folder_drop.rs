//! Empties and drops deep trees of shared folders without recursion.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Mutex};

// ANCHOR: shown
#[derive(Default)]
struct Folder {
    children: Mutex<HashMap<u32, Arc<Folder>>>,
}

impl Folder {
    fn take_children(&self) -> Vec<Arc<Folder>> {
        let map = mem::take(&mut *self.children.lock().unwrap());
        map.into_values().collect()
    }

    /// Removes every folder below this one.
    fn empty(&self) {
        let mut to_visit = self.take_children();
        while let Some(folder) = to_visit.pop() {
            to_visit.extend(folder.take_children());
        }
    }
}
// ANCHOR_END: shown

// ANCHOR: dropping
impl Drop for Folder {
    fn drop(&mut self) {
        let mut to_drop = self.take_children();
        while let Some(shared) = to_drop.pop() {
            if let Some(folder) = Arc::into_inner(shared) {
                to_drop.extend(folder.take_children());
                // `folder` is dropped here. That calls this `drop` again,
                // but that call finds no children, and returns at once.
            }
        }
    }
}
// ANCHOR_END: dropping

/// Puts `depth` folders one inside another, and returns the outermost.
fn nested(depth: u32) -> Arc<Folder> {
    let mut top = Arc::new(Folder::default());
    for id in 1..depth {
        let outer = Arc::new(Folder::default());
        outer.children.lock().unwrap().insert(id, top);
        top = outer;
    }
    top
}

fn main() {
    // ANCHOR: run
    nested(100_000).empty();
    println!("emptied");

    drop(nested(100_000));
    println!("dropped");
    // ANCHOR_END: run
}
