//! `heartbeat(beats)` tells a monitor that this process is alive. Each beat is the current
//! `tokio::time::Instant`, sent on the channel `beats`. In a *stall*, time passes and no task runs.
//!
//! Write tests for its contract:
//! - it sends a beat as soon as it starts, and then one every 10 s;
//! - if one beat or several were due during a stall, it sends exactly one, when the stall ends;
//! - the next beat comes at most 10 s after that one, and from then on they are 10 s apart again.
//!
//! Times are exact, to the millisecond. The contract does not say when within those 10 s the next
//! beat comes, or what happens if you drop the receiver. Test runs with no stall, and runs with one
//! stall in which beats are due. You need no other kind of run.
//!
//! Your tests must pass on every right implementation. On each faulty one, a test must fail and
//! none may hang.

use tokio::sync::mpsc::unbounded_channel;
use under_test::heartbeat;

#[tokio::test(start_paused = true)]
async fn it_beats() {
    let (beats, mut monitor) = unbounded_channel();
    tokio::spawn(heartbeat(beats));
    assert!(monitor.recv().await.is_some());
}
