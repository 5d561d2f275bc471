//! A window owns its dialogs. Each dialog points back with a `Weak`, so that it can remove itself.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Mutex, Weak};

use textbook::Signal;

// ANCHOR: shown
#[derive(Default)]
struct Window {
    parent: Weak<Window>,
    closed: Signal,
    dialogs: Mutex<HashMap<usize, Arc<Window>>>,
}

impl Window {
    /// This window's address.
    fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn close(&self) {
        // As before: fire, take the children, and close each child.
        self.closed.fire();
        let dialogs = mem::take(&mut *self.dialogs.lock().unwrap());
        for dialog in dialogs.into_values() {
            dialog.close();
        }

        // New: remove this window from its parent's map.
        if let Some(parent) = self.parent.upgrade() {
            parent.dialogs.lock().unwrap().remove(&self.key());
        }
    }
}
// ANCHOR_END: shown

impl Window {
    // ANCHOR: open
    fn open_dialog(self: &Arc<Self>) -> Arc<Window> {
        let dialog = Arc::new(Window {
            parent: Arc::downgrade(self),
            ..Window::default()
        });
        let mut dialogs = self.dialogs.lock().unwrap();
        if self.closed.is_fired() {
            dialog.closed.fire(); // `dialog.close()` would deadlock here.
        } else {
            dialogs.insert(dialog.key(), dialog.clone());
        }
        dialog
    }
    // ANCHOR_END: open
}

fn main() {
    // ANCHOR: run
    let editor = Arc::new(Window::default());
    for _ in 0..1_000_000 {
        let dialog = editor.open_dialog();
        dialog.close();
    }
    println!("{} dialogs in memory", editor.dialogs.lock().unwrap().len());

    editor.close();
    let late = editor.open_dialog();
    println!("a late dialog is closed: {}", late.closed.is_fired());
    // ANCHOR_END: run
}
