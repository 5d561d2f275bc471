//! A window owns its dialogs, and closes them before `close` returns.

use std::mem;
use std::sync::{Arc, Mutex};

// ANCHOR: shown
struct Window {
    title: &'static str,
    dialogs: Mutex<Vec<Arc<Window>>>,
}

impl Window {
    fn new(title: &'static str) -> Arc<Window> {
        let dialogs = Mutex::default();
        Arc::new(Window { title, dialogs })
    }

    fn open_dialog(&self, title: &'static str) -> Arc<Window> {
        let dialog = Window::new(title);
        self.dialogs.lock().unwrap().push(dialog.clone());
        dialog
    }

    fn close(&self) {
        println!("closed {}", self.title); // Your `Node` fires its `Signal` here.
        // `*` reaches the `Vec` in the `Mutex`.
        // The lock is released at the end of the line.
        let dialogs = mem::take(&mut *self.dialogs.lock().unwrap());
        for dialog in dialogs {
            dialog.close();
        }
    }
}

fn main() {
    let editor = Window::new("editor");
    // No variable holds "settings".
    let fonts = editor.open_dialog("settings").open_dialog("fonts");
    println!("Arcs of fonts: {}", Arc::strong_count(&fonts));
    editor.close();
    println!("Arcs of fonts: {}", Arc::strong_count(&fonts));
}
// ANCHOR_END: shown
