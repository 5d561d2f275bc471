//! Empties a folder while its child is deleted, under each order of the two threads.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use grader::race::{Mutex, every_order};

// ANCHOR: shown
#[derive(Default)]
struct Folder {
    name: &'static str,
    parent: Weak<Folder>,
    children: Mutex<HashMap<&'static str, Arc<Folder>>>,
}

impl Folder {
    /// Removes every folder below this one.
    fn empty(&self) {
        let mut locked = self.children.lock().unwrap();
        for child in locked.values() {
            child.empty(); // Locks the child.
        }
        locked.clear();
    }

    /// Removes this folder's children, and then removes it from its parent.
    fn delete(&self) {
        let mut locked = self.children.lock().unwrap();
        locked.clear();
        if let Some(parent) = self.parent.upgrade() {
            parent.children.lock().unwrap().remove(self.name); // Locks the parent.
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
