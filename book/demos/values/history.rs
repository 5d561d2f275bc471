//! An immutable list of commits, whose versions share their older entries.

use std::sync::Arc;

// ANCHOR: shown
#[derive(Clone, Default)]
struct History(Option<Arc<Commit>>);

struct Commit {
    message: &'static str,
    older: History,
}

impl History {
    fn commit(&self, message: &'static str) -> History {
        let older = self.clone(); // Clones one `Arc`, and no commit.
        History(Some(Arc::new(Commit { message, older })))
    }

    fn newest_about(&self, word: &str) -> Option<&str> {
        let mut history = self;
        while let Some(commit) = &history.0 {
            if commit.message.contains(word) {
                return Some(commit.message);
            }
            history = &commit.older;
        }
        None
    }
}

fn main() {
    let old = History::default().commit("add login");
    let new = old.commit("fix login").commit("add search");
    println!("new: {:?}", new.newest_about("login"));
    println!("old: {:?}", old.newest_about("login"));
}
// ANCHOR_END: shown
