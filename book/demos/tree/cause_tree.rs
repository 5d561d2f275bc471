//! Closes two windows of one tree in turn, and draws the cause that each window is left with.

use std::mem;
use std::sync::{Arc, Mutex};

use textbook::Signal;

// ANCHOR: shown
#[derive(Default)]
struct Window {
    closed: Signal,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    cause: Option<Arc<str>>, // `None` while the window is open.
    dialogs: Vec<Arc<Window>>,
}

impl Window {
    fn close(&self, cause: Arc<str>) {
        // New: store the cause, unless there already is one.
        let mut state = self.state.lock().unwrap();
        let first_cause = state.cause.get_or_insert(cause).clone();
        drop(state); // Unlocks.

        // As before: fire, take the children, and close each child.
        self.closed.fire();
        let dialogs = mem::take(&mut self.state.lock().unwrap().dialogs);
        for dialog in dialogs {
            dialog.close(first_cause.clone());
        }
    }
}
// ANCHOR_END: shown

impl Window {
    // ANCHOR: late
    fn open_dialog(&self) -> Arc<Window> {
        let dialog = Arc::new(Window::default());
        let mut state = self.state.lock().unwrap();
        if let Some(cause) = state.cause.clone() {
            drop(state); // Unlocks.
            dialog.close(cause);
        } else {
            state.dialogs.push(dialog.clone());
        }
        dialog
    }
    // ANCHOR_END: late
}

fn main() {
    // ANCHOR: run
    let editor = Window::default();
    let settings = editor.open_dialog();
    let fonts = settings.open_dialog();

    settings.close("saved".into());
    editor.close("quit".into());
    settings.close("timed out".into()); // Not the first cause, so it is ignored.
    let help = editor.open_dialog(); // The editor is already closed.
    // ANCHOR_END: run

    for (label, window) in [
        ("editor", &editor),
        ("  settings", &settings),
        ("    fonts", &fonts),
        ("  help", &help),
    ] {
        let cause = window.state.lock().unwrap().cause.clone().unwrap();
        println!("{label} | {cause} | done");
    }
}
