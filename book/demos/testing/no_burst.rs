//! Stalls a task whose interval does not repeat missed ticks.

#[path = "parts/renewals.rs"]
mod renewals;

use std::time::Duration;

use renewals::renewals;
use tokio::time::{MissedTickBehavior, interval};

// ANCHOR: contract
fn assert_contract(seconds: &[u64], stall_end: u64) {
    // `seconds[0]` is the renewal at the start.
    let (late, next) = (seconds[1], seconds[2]);
    assert_eq!(late, stall_end); // promise 1
    assert!(next > late); // promise 2
    assert!(next <= late + 5); // promise 3
    assert_eq!(seconds[3], next + 5); // promise 4
}
// ANCHOR_END: contract

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    for behavior in [MissedTickBehavior::Delay, MissedTickBehavior::Skip] {
        for stall_end in [6, 12, 17] {
            let mut every_5s = interval(Duration::from_secs(5));
            every_5s.set_missed_tick_behavior(behavior);
            let seconds = renewals(every_5s, stall_end).await;
            println!("{behavior:?}, stalled until {stall_end} s: {seconds:?}");
            assert_contract(&seconds, stall_end);
        }
    }
    // ANCHOR_END: shown
}
