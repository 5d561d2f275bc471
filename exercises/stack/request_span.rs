//! `handle` serves one request in four steps. A single `mailer` sends the mail of all requests. In
//! the log, some lines have no request id, and some have the id of another request.
//!
//! Repair it, so that:
//! - every line that a step logs is inside a span named `request`, whose field `id` is the id of
//!   that step's request;
//! - no line of any task is inside the span of a request to which it does not belong;
//! - each step still runs when it does now. Keep each step in its present task or thread. `audit`
//!   must still continue if the future of `handle` is dropped.
//!
//! Nobody calls `handle` inside the span of another request. You may change the fields of `Letter`.
//! A `BoxFuture` is a future in a `Box`.

#![allow(unused_imports)]

use futures::future::BoxFuture;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tracing::{Instrument, Span, info_span};

/// The work of one request. Each step writes log lines of its own.
pub struct Steps {
    pub look_up: BoxFuture<'static, ()>,
    pub audit: BoxFuture<'static, ()>,
    pub resize: Box<dyn FnOnce() + Send>,
    pub mail: BoxFuture<'static, ()>,
}

pub struct Letter {
    mail: BoxFuture<'static, ()>,
}

pub async fn handle(id: u64, steps: Steps, outbox: &UnboundedSender<Letter>) {
    let span = info_span!("request", id = id);
    let _entered = span.enter();
    steps.look_up.await;
    tokio::spawn(steps.audit);
    tokio::task::spawn_blocking(steps.resize).await.unwrap();
    let _ = outbox.send(Letter { mail: steps.mail });
}

pub async fn mailer(mut letters: UnboundedReceiver<Letter>) {
    while let Some(letter) = letters.recv().await {
        letter.mail.await;
    }
}
