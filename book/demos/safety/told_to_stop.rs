//! An endless search that ends when the future that started it is dropped.

use tokio::sync::{Notify, oneshot};
use tokio::task::spawn_blocking;

static BEGUN: Notify = Notify::const_new();

fn is_solution(_number: u64) -> bool {
    BEGUN.notify_one();
    false
}

// ANCHOR: shown
async fn search() -> u64 {
    let (sender, receiver) = oneshot::channel();
    spawn_blocking(move || {
        let mut number = 0;
        while !is_solution(number) {
            if sender.is_closed() {
                println!("nobody is waiting, so the thread stops");
                return;
            }
            number += 1;
        }
        _ = sender.send(number);
    });
    receiver.await.unwrap()
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread")]
async fn main() {
    tokio::select! {
            number = search() => println!("found {number}"),
    () = BEGUN.notified() => {}
        }
    // The runtime waits for the thread here, so the program ends only because the search does.
}
