//! A handler with one deadline, two tasks and a gauge, whose client leaves.

use std::future::pending;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use ctxtree::Context;
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

static IN_FLIGHT: AtomicU32 = AtomicU32::new(0);

struct InFlight;

impl InFlight {
    fn enter() -> InFlight {
        IN_FLIGHT.fetch_add(1, SeqCst);
        InFlight
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        IN_FLIGHT.fetch_sub(1, SeqCst);
    }
}

async fn slow_lookup() {
    pending().await
}

// ANCHOR: shown
async fn handle(ctx: &Context) -> Option<()> {
    let _in_flight = InFlight::enter();
    let (ctx, _guard) = ctx.with_timeout(Duration::from_secs(30));
    let mut lookups = Vec::new();
    for _ in 0..2 {
        let ctx = ctx.clone();
        lookups.push(tokio::spawn(async move { ctx.run(slow_lookup()).await }));
    }
    for lookup in lookups {
        let result = lookup.await.ok()?; // `None` if the task panicked
        result.ok()?; // `None` if the context was done
    }
    Some(())
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let _ = timeout(Duration::from_secs(1), handle(&Context::background())).await;
    sleep(Duration::from_millis(1)).await;
    let running = Handle::current().metrics().num_alive_tasks();
    println!("the client left: {IN_FLIGHT:?} in flight, {running} lookups running");
}
