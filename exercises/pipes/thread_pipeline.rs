//! `search` is `cat | grep | head` on threads. Its results are right, but it reads the whole log
//! even when it wants only the first line.
//!
//! Repair it, so that:
//! - `cat` and `grep` each return at their first send that fails, without a panic;
//! - `search` returns the first `wanted` matches, or all of them if there are fewer. After it has
//!   found `wanted` matches, it reads at most 100 more lines, provided that the rest of the log
//!   matches too. Otherwise it may read to the end, because `grep` notices that its reader has
//!   gone only when it sends;
//! - the log is still read on a thread of its own.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

pub fn cat(log: impl Iterator<Item = String>, output: SyncSender<String>) {
    for line in log {
        let _ = output.send(line);
    }
}

pub fn grep(word: &str, input: Receiver<String>, output: SyncSender<String>) {
    for line in input {
        if line.contains(word) {
            let _ = output.send(line);
        }
    }
}

pub fn search(log: impl Iterator<Item = String> + Send, word: &str, wanted: usize) -> Vec<String> {
    let (to_grep, lines) = sync_channel(4);
    let (to_head, matches) = sync_channel(4);
    thread::scope(|scope| {
        scope.spawn(|| cat(log, to_grep));
        scope.spawn(|| grep(word, lines, to_head));
        let found = matches.iter().take(wanted).collect();
        // Keep the channel empty, or `grep` would wait for room for ever.
        for _ in &matches {}
        found
    })
}
