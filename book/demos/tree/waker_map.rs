//! A future that waits for stock, keeps one waker, and removes it when dropped.

use std::collections::HashMap;
use std::mem;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::time::sleep;

// ANCHOR: shown
#[derive(Default)]
struct Shelf {
    items: u32,
    last_key: u64,
    wakers: HashMap<u64, Waker>,
}

struct InStock<'a> {
    shelf: &'a Mutex<Shelf>,
    key: Option<u64>, // `None` until this future has stored a waker.
}

impl Future for InStock<'_> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut shelf = self.shelf.lock().unwrap();
        if shelf.items > 0 {
            return Poll::Ready(());
        }
        if self.key.is_none() {
            // The first poll takes a new key.
            shelf.last_key += 1;
            self.key = Some(shelf.last_key);
        }
        // A later poll has the same key, so it replaces the waker.
        shelf.wakers.insert(self.key.unwrap(), cx.waker().clone());
        Poll::Pending
    }
}

impl Drop for InStock<'_> {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            self.shelf.lock().unwrap().wakers.remove(&key);
        }
    }
}
// ANCHOR_END: shown

// ANCHOR: restock
fn restock(shelf: &Mutex<Shelf>) {
    let mut shelf = shelf.lock().unwrap();
    shelf.items += 10;
    let wakers = mem::take(&mut shelf.wakers);
    drop(shelf); // Unlocks.
    for waker in wakers.into_values() {
        waker.wake();
    }
}
// ANCHOR_END: restock

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: jobs
    let shelf = Arc::new(Mutex::new(Shelf::default()));
    for _ in 0..1000 {
        tokio::select! {
            biased;
            () = InStock { shelf: &shelf, key: None } => break,
            () = sleep(Duration::from_millis(5)) => {} // One job.
        }
    }
    println!("wakers kept: {}", shelf.lock().unwrap().wakers.len());

    let workers = [1, 2, 4].map(|busy_for| {
        let shelf = shelf.clone();
        tokio::spawn(async move {
            sleep(Duration::from_secs(busy_for)).await;
            let in_stock = InStock {
                shelf: &shelf,
                key: None,
            };
            in_stock.await;
        })
    });
    sleep(Duration::from_secs(3)).await;
    restock(&shelf);

    sleep(Duration::from_secs(3600)).await;
    let stopped = workers.iter().filter(|w| w.is_finished()).count();
    println!("{stopped} of 3 stopped");
    // ANCHOR_END: jobs
}
