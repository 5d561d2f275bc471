//! Write a stage that stops when a kill channel says so, and a function that joins two kill
//! channels into one.
//!
//! `relay` moves items from `input` to `output`, in order.
//! - It returns when the input ends, or a send fails.
//! - It returns at once when it is killed, whatever it is waiting for.
//! - The kill wins a tie. If it wakes and finds the kill together with a new item, or with room in
//!   `output`, it sends nothing.
//!
//! `either` returns a channel that is killed as soon as `first` or `second` is, and no sooner. It
//! may spawn a task, which must end when that kill comes.
//!
//! Optional: also end that task when every receiver of the new channel has been dropped. A real
//! server needs that, but this exercise allows the task to stay until the kill.

#![allow(
    unused_variables,
    unused_mut,
    dead_code,
    reason = "until it is written"
)]

use tokio::sync::{mpsc, watch};

/// Dropping it kills. Nothing is ever sent.
pub type Switch = watch::Sender<()>;
pub type Kill = watch::Receiver<()>;

/// Waits until the switch has been dropped.
pub async fn killed(kill: &mut Kill) {
    while kill.changed().await.is_ok() {}
}

pub async fn relay(mut input: mpsc::Receiver<u32>, output: mpsc::Sender<u32>, mut kill: Kill) {
    todo!("move items along until the input ends, a send fails or the kill comes")
}

pub fn either(mut first: Kill, mut second: Kill) -> Kill {
    todo!("make a new channel, and drop its switch when either of these is killed")
}
