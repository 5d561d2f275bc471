//! A stream that is stopped before its slow step.

#[path = "parts/time.rs"]
mod time;

use std::pin::pin;

use futures::{StreamExt, stream};
use time::{SECOND, cancelled_after};
use tokio::time::sleep;

async fn charge(order: u32) -> u32 {
    sleep(SECOND).await;
    order
}

async fn without_adapters() -> (Vec<u32>, Vec<u32>) {
    let stop = cancelled_after(SECOND.mul_f64(2.5));
    let (mut orders, mut charged) = (stream::iter(1..=5), Vec::new());
    // ANCHOR: by_hand
    loop {
        let next = tokio::select! {
            biased; // The cancel is tried first, so no order is taken after it.
            () = stop.cancelled() => break,
            next = orders.next() => next,
        };
        let Some(order) = next else { break };
        charged.push(charge(order).await); // The cancel cannot interrupt this.
    }
    // ANCHOR_END: by_hand
    (charged, orders.collect().await)
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let stop = cancelled_after(SECOND.mul_f64(2.5));
    let mut orders = stream::iter(1..=5);

    let charging = orders.by_ref().take_until(stop.cancelled()).then(charge);
    let mut charging = pin!(charging);
    let mut charged = Vec::new();
    while let Some(order) = charging.next().await {
        charged.push(order);
    }

    let left: Vec<_> = orders.collect().await;
    println!("charged {charged:?}, left {left:?}");
    // ANCHOR_END: shown

    assert_eq!(without_adapters().await, (charged, left));
}
