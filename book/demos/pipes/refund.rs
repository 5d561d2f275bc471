//! A transfer that gives the money back unless it finishes.

use std::cell::Cell;
use std::time::Duration;

use tokio::time::{sleep, timeout};

// ANCHOR: shown
struct Refund<'a> {
    account: &'a Cell<u32>,
    finished: bool,
}

impl Drop for Refund<'_> {
    fn drop(&mut self) {
        if !self.finished {
            self.account.set(self.account.get() + 30);
        }
    }
}

async fn transfer(from: &Cell<u32>, to: &Cell<u32>) {
    from.set(from.get() - 30);
    let mut refund = Refund {
        account: from,
        finished: false,
    };
    sleep(Duration::from_secs(2)).await;
    to.set(to.get() + 30);
    refund.finished = true; // After the last `.await`.
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for limit in [Duration::from_secs(1), Duration::from_secs(5)] {
        let (from, to) = (Cell::new(100), Cell::new(0));
        let _ = timeout(limit, transfer(&from, &to)).await;
        println!("timeout of {limit:?}: from {}, to {}", from.get(), to.get());
    }
}
// ANCHOR_END: shown
