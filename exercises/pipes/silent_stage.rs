//! `screen` is the middle of a pipeline. It asks a slow service (`is_suspect`) about each order,
//! and sends the few suspect ones to a dashboard. People close the dashboard, and hours later
//! `screen` is still asking the service.
//!
//! Repair it, so that:
//! - it still sends every suspect order, in order, and returns when the orders end;
//! - it returns at once when the receiver of `alerts` is dropped, whatever it is waiting for;
//! - it does not call `is_suspect` again after a send has failed;
//! - it does not call `is_suspect` if that receiver was dropped before `screen` started, or while
//!   `screen` was waiting.

use tokio::sync::mpsc::{Receiver, Sender};

pub async fn screen(
    mut orders: Receiver<u32>,
    alerts: Sender<u32>,
    is_suspect: impl AsyncFn(u32) -> bool,
) {
    while let Some(order) = orders.recv().await {
        if is_suspect(order).await && alerts.send(order).await.is_err() {
            return;
        }
    }
}
