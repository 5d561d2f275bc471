//! Folders that hold one lock at a time, under each order of two threads.

use std::cell::Cell;
use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Weak};

use grader::race::{Mutex, every_order};

#[derive(Default)]
struct Folder {
    name: &'static str,
    parent: Weak<Folder>,
    children: Mutex<HashMap<&'static str, Arc<Folder>>>,
}

// ANCHOR: shown
impl Folder {
    fn take_children(&self) -> Vec<Arc<Folder>> {
        // The lock is released at the end of this line.
        let map = mem::take(&mut *self.children.lock().unwrap());
        map.into_values().collect()
    }

    fn empty(&self) {
        for child in self.take_children() {
            child.empty(); // `self` is not locked here.
        }
    }

    fn delete(&self) {
        self.empty();
        if let Some(parent) = self.parent.upgrade() {
            parent.children.lock().unwrap().remove(self.name); // The only lock held.
        }
    }
}
// ANCHOR_END: shown

fn main() {
    let (finished, stuck) = (Cell::new(0), Cell::new(0));
    let outcome = every_order(|race| {
        let home = Arc::new(Folder::default());
        let photos = Arc::new(Folder {
            name: "photos",
            parent: Arc::downgrade(&home),
            children: Mutex::default(),
        });
        home.children
            .lock()
            .unwrap()
            .insert(photos.name, photos.clone());
        let emptied = home.clone();
        let run = race.run(
            ("empty", move || emptied.empty()),
            ("delete", move || photos.delete()),
        );
        let count = if run.is_ok() { &finished } else { &stuck };
        count.set(count.get() + 1);
        Ok(())
    });
    outcome.unwrap();
    match (finished.get(), stuck.get()) {
        (_, 0) => println!("no order deadlocks"),
        (0, _) => println!("every order deadlocks"),
        _ => println!("some orders deadlock"),
    }
}
