//! Cancels each channel operation, and looks at what was lost.

#[path = "parts/probe.rs"]
mod probe;

use std::sync::Arc;

use probe::{cancel_after, not_safe, now, overtaken, queued, safe, waiting};
use tokio::sync::{broadcast, mpsc, oneshot, watch};

fn mpsc_receivers() {
    let (sender, mut receiver) = mpsc::channel(1);
    cancel_after(receiver.recv(), || sender.try_send(1).unwrap());
    safe("`mpsc::Receiver::recv`", receiver.try_recv() == Ok(1));

    let mut batch = Vec::new();
    cancel_after(receiver.recv_many(&mut batch, 8), || {
        sender.try_send(2).unwrap()
    });
    safe(
        "`mpsc::Receiver::recv_many`",
        batch.is_empty() && receiver.try_recv() == Ok(2),
    );

    let (sender, mut receiver) = mpsc::unbounded_channel();
    cancel_after(receiver.recv(), || sender.send(1).unwrap());
    safe(
        "`mpsc::UnboundedReceiver::recv`",
        receiver.try_recv() == Ok(1),
    );
}

fn mpsc_senders() {
    let (sender, mut receiver) = mpsc::channel(1);
    sender.try_send(Arc::new(1)).unwrap();
    let message = Arc::new(2);
    let alive = Arc::downgrade(&message);
    cancel_after(sender.send(message), || receiver.try_recv().unwrap());
    not_safe(
        "`mpsc::Sender::send`",
        receiver.is_empty() && alive.upgrade().is_none(),
        "The message. It is dropped, and not sent",
        "Await `reserve`. Then send with the permit that it returns",
    );

    let room = sender.try_reserve().unwrap();
    queued(
        "`mpsc::Sender::reserve`",
        overtaken(|| sender.reserve(), sender.reserve(), || drop(room)),
    );

    cancel_after(sender.closed(), || drop(receiver));
    safe("`mpsc::Sender::closed`", now(sender.closed()).is_some());
}

fn oneshots() {
    let (sender, mut receiver) = oneshot::channel();
    cancel_after(&mut receiver, || sender.send(1).unwrap());
    safe(
        "Awaiting a `&mut oneshot::Receiver`",
        receiver.try_recv() == Ok(1),
    );

    let (sender, receiver) = oneshot::channel();
    drop(waiting(receiver));
    not_safe(
        "Awaiting a `oneshot::Receiver`",
        sender.send(1).is_err(),
        "The message, because the receiver is dropped too",
        "Await `&mut receiver`",
    );
}

fn broadcasts_and_watches() {
    let (sender, mut receiver) = broadcast::channel(1);
    cancel_after(receiver.recv(), || sender.send(1).unwrap());
    safe("`broadcast::Receiver::recv`", receiver.try_recv() == Ok(1));

    let (sender, mut receiver) = watch::channel(0);
    cancel_after(receiver.changed(), || sender.send(1).unwrap());
    safe(
        "`watch::Receiver::changed`",
        matches!(now(receiver.changed()), Some(Ok(()))),
    );

    cancel_after(receiver.wait_for(|value| *value == 2), || {
        sender.send(2).unwrap()
    });
    safe(
        "`watch::Receiver::wait_for`",
        receiver.has_changed().unwrap(),
    );
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    probe::table(async {
        mpsc_receivers();
        mpsc_senders();
        oneshots();
        broadcasts_and_watches();
    })
    .await;
}
