//! A stage that obeys a kill channel, and two kill channels joined into one.

use tokio::sync::{mpsc, watch};

/// Dropping it kills. Nothing is ever sent.
pub type Switch = watch::Sender<()>;
pub type Kill = watch::Receiver<()>;

/// Waits until the switch has been dropped.
pub async fn killed(kill: &mut Kill) {
    while kill.changed().await.is_ok() {}
}

pub async fn relay(mut input: mpsc::Receiver<u32>, output: mpsc::Sender<u32>, mut kill: Kill) {
    let copy = async {
        while let Some(item) = input.recv().await {
            if output.send(item).await.is_err() {
                break;
            }
        }
    };
    // The whole loop is one branch, so the kill covers both of its waits, and any added later.
    tokio::select! {
        biased;
        () = killed(&mut kill) => {}
        () = copy => {}
    }
}

pub fn either(mut first: Kill, mut second: Kill) -> Kill {
    let (switch, kill): (Switch, Kill) = watch::channel(());
    // A channel cannot listen to another, so this link costs a task.
    tokio::spawn(async move {
        // One task for both: with one each, the loser would wait on, perhaps for ever.
        tokio::select! {
            () = killed(&mut first) => {}
            () = killed(&mut second) => {}
            // Nobody listens any more, so there is nobody to kill.
            () = switch.closed() => {}
        }
        drop(switch);
    });
    kill
}
