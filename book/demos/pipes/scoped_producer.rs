//! A producer that stops at its first failed send, and a consumer that lets that send fail.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

// ANCHOR: shown
fn render(sender: SyncSender<String>) {
    for page in 1..=1000 {
        if sender.send(format!("page {page}")).is_err() {
            println!("stopped at page {page}");
            return;
        }
    }
}

fn main() {
    let (sender, receiver) = sync_channel(0);
    thread::scope(|scope| {
        scope.spawn(|| render(sender));
        for page in receiver.iter().take(3) {
            println!("{page}");
        }
        // Without this line, `thread::scope` waits for ever.
        drop(receiver);
    });
}
// ANCHOR_END: shown
