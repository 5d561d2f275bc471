//! `outbox.flush(&stop)` sends the messages of an `Outbox`. `stop` is a `CancellationToken`. Some
//! of its awaits are on a private lock, which your test cannot make busy. `outbox.sent()` and
//! `outbox.unsent()` each return a `Vec<u32>`.
//!
//! Write tests for its contract, with `canceltest` and at least three different messages:
//! - if nothing cancels it, it sends every message;
//! - whether it finishes, is dropped or is stopped by the token, `sent()` followed by `unsent()`
//!   is the original list, in the original order;
//! - if `stop` is cancelled while it runs, it returns before any more time passes;
//! - a drop leaves no task running.
//!
//! The contract does not say how long a flush takes, or how many messages a cancelled one has
//! sent. It makes no random choices, so `canceltest::Options::new().repeats(1)` is enough.
//!
//! Your tests must pass on every right implementation. On each faulty one, a test must fail and
//! none may hang.

use tokio_util::sync::CancellationToken;
use under_test::Outbox;

#[tokio::test(start_paused = true)]
async fn it_sends_every_message() {
    let outbox = Outbox::new(vec![1, 2, 3]);
    outbox.flush(&CancellationToken::new()).await;
    assert_eq!(outbox.sent(), [1, 2, 3]);
}

// Write each test that uses `canceltest` as a plain `fn` under `#[test]`, with no `async`.
