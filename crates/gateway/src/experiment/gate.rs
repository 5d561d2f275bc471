//! Sending a burst takes longer than answering its first requests. This makes them begin together.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::{SetOnce, watch};

pub struct Gate {
    pub crowd: usize,
    held: watch::Sender<usize>,
    open: SetOnce<()>,
}

impl Gate {
    pub fn for_a_crowd_of(crowd: usize) -> Gate {
        Gate {
            crowd,
            held: watch::Sender::new(0),
            open: SetOnce::new(),
        }
    }

    /// Opens when all have arrived. Returns when all have gone through, with how long that took.
    pub async fn let_through(&self) -> Duration {
        self.until_holding(self.crowd).await;
        let opened = Instant::now();
        let _opened_once = self.open.set(());
        self.until_holding(0).await;
        opened.elapsed()
    }

    async fn until_holding(&self, count: usize) {
        let mut held = self.held.subscribe();
        let _the_sender_is_ours = held.wait_for(|&held| held == count).await;
    }

    pub async fn hold(self: Arc<Self>, request: Request, next: Next) -> Response {
        if request.uri().path() != "/health" {
            // Only the last to arrive and the last to leave wake anybody.
            self.held.send_if_modified(|held| {
                *held += 1;
                *held == self.crowd
            });
            self.open.wait().await;
            self.held.send_if_modified(|held| {
                *held -= 1;
                *held == 0
            });
        }
        next.run(request).await
    }
}
