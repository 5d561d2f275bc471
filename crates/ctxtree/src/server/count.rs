//! Counting the things that a shutdown waits for.

use tokio::sync::watch;

#[derive(Clone, Default)]
pub(super) struct Count(watch::Sender<()>);

/// Counts as one until it is dropped.
pub(super) struct Counted {
    _receiver: watch::Receiver<()>,
}

impl Count {
    pub(super) fn add(&self) -> Counted {
        let _receiver = self.0.subscribe();
        Counted { _receiver }
    }

    pub(super) async fn zero(&self) {
        self.0.closed().await;
    }
}
