//! Sets a stop flag while a worker is waiting for a job.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// Returns when both threads have called it.
fn meet() {
    static BOTH: Barrier = Barrier::new(2);
    BOTH.wait();
}

// ANCHOR: shown
static STOP: AtomicBool = AtomicBool::new(false);

fn work(jobs: Receiver<&str>) {
    while !STOP.load(SeqCst) {
        meet();
        let job = jobs.recv().unwrap();
        println!("worker: doing {job}");
    }
}

fn main() {
    let (sender, jobs) = mpsc::channel();
    let worker = thread::spawn(|| work(jobs));

    meet(); // The worker has now read the flag.
    STOP.store(true, SeqCst);
    thread::sleep(Duration::from_millis(200));
    println!("stopped: {}", worker.is_finished());

    sender.send("one more job").unwrap();
    worker.join().unwrap();
}
// ANCHOR_END: shown
