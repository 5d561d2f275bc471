//! Stops a worker with a flag, and a message that ends its wait.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver};
use std::thread;

static STOP: AtomicBool = AtomicBool::new(false);

// ANCHOR: shown
fn work(jobs: Receiver<&str>) {
    loop {
        let job = jobs.recv().unwrap();
        if STOP.load(SeqCst) {
            println!("worker: stopped");
            return;
        }
        println!("worker: doing {job}");
    }
}

fn main() {
    let (sender, jobs) = mpsc::channel();
    let worker = thread::spawn(|| work(jobs));

    STOP.store(true, SeqCst); // First the flag,
    sender.send("wake up").unwrap(); // then the wake-up.
    worker.join().unwrap();
}
// ANCHOR_END: shown
