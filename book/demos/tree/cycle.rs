//! A folder owns its files. Each file points back with a `Weak`, so that it can remove itself.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

// ANCHOR: shown
#[derive(Default)]
struct Folder {
    files: Mutex<HashMap<usize, Arc<File>>>,
}

struct File {
    folder: Weak<Folder>,
}

/// The file's address.
fn key(file: &File) -> usize {
    std::ptr::from_ref(file).addr()
}

fn create(folder: &Arc<Folder>) -> Arc<File> {
    let file = Arc::new(File {
        folder: Arc::downgrade(folder),
    });
    let mut files = folder.files.lock().unwrap();
    files.insert(key(&file), file.clone());
    file
}

fn delete(file: &File) {
    if let Some(folder) = file.folder.upgrade() {
        folder.files.lock().unwrap().remove(&key(file));
    }
}

fn main() {
    let folder = Arc::new(Folder::default());
    for _ in 0..1_000_000 {
        let file = create(&folder);
        delete(&file);
    }
    println!("{} files in memory", folder.files.lock().unwrap().len());
}
// ANCHOR_END: shown
