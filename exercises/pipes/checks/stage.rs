//! Drives an async stage between two channels.

use std::fmt;
use std::pin::Pin;
use std::time::Duration;

use grader::time::{elapsed, millis, secs, settle, within};
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::time::sleep;

/// When the event happens.
const EVENT_AT: Duration = millis(250);
const PATIENCE: Duration = secs(60);

#[derive(PartialEq)]
pub enum Ending {
    Early,
    AtOnce,
    Late(Duration),
    Never,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Early => write!(f, "it had returned before that"),
            Ending::AtOnce => write!(f, "it returned at once"),
            Ending::Late(by) => write!(f, "it returned {by:?} later"),
            Ending::Never => write!(f, "it was still running after {PATIENCE:?}"),
        }
    }
}

/// Runs `stage`, and drops `end` of a channel after 250ms.
pub async fn after_dropping(
    end: Box<dyn Send>,
    stage: Pin<&mut dyn Future<Output = ()>>,
) -> Ending {
    let event_at = elapsed() + EVENT_AT;
    let event = async {
        sleep(EVENT_AT).await;
        // A stage that looks on a timer has now had its look, so it cannot be on time by luck.
        settle().await;
        grader::trace::cancel("the channel was closed");
        drop(end);
    };
    let ended_at = async { within(PATIENCE, stage).await.map(|()| elapsed()) };
    match tokio::join!(ended_at, event).0 {
        Some(at) if at < event_at => Ending::Early,
        Some(at) if at == event_at => Ending::AtOnce,
        Some(at) => Ending::Late(at - event_at),
        None => Ending::Never,
    }
}

/// A channel with these items waiting in it, and room for no more.
pub fn holding(items: &[u32]) -> (Sender<u32>, Receiver<u32>) {
    let (sender, receiver) = channel(items.len().max(1));
    for &item in items {
        sender.try_send(item).unwrap();
    }
    (sender, receiver)
}

/// Runs `stage` beside a reader that takes an item every second. `None` means that the stage did
/// not return, or left its output open.
pub async fn read_slowly(
    mut reader: Receiver<u32>,
    stage: Pin<&mut dyn Future<Output = ()>>,
) -> Option<Vec<u32>> {
    let mut items = Vec::new();
    let reading = async {
        while let Some(item) = reader.recv().await {
            items.push(item);
            sleep(secs(1)).await;
        }
    };
    within(PATIENCE, async { tokio::join!(stage, reading) }).await?;
    Some(items)
}
