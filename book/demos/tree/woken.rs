//! A future that waits for a flag, and is woken when the flag is set.

use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

// ANCHOR: shown
struct State {
    stop: bool,
    waker: Option<Waker>,
}

static STATE: Mutex<State> = Mutex::new(State {
    stop: false,
    waker: None,
});

struct Stopped;

impl Future for Stopped {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut state = STATE.lock().unwrap(); // Locked until `poll` returns.
        if state.stop {
            return Poll::Ready(());
        }
        state.waker = Some(cx.waker().clone()); // Replaces any older waker.
        Poll::Pending
    }
}

fn set_stop() {
    let mut state = STATE.lock().unwrap();
    state.stop = true;
    let waker = state.waker.take();
    drop(state); // Unlocks, because the woken task will need the lock.
    if let Some(waker) = waker {
        waker.wake();
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    tokio::spawn(async {
        sleep(Duration::from_secs(1)).await;
        set_stop();
    });
    match timeout(Duration::from_secs(30), Stopped).await {
        Ok(()) => println!("stopped at {:?}", start.elapsed()),
        Err(_) => println!("timed out at {:?}", start.elapsed()),
    }
}
