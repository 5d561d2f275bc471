//! The callers of a refresh own its guard together, so the last to leave cancels it.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use ctxtree::{CancelGuard, Context, Error};
use futures::future::join_all;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

type Answer = watch::Receiver<Option<Result<u32, Error>>>;

async fn fetch_access_code() -> u32 {
    sleep(secs(3)).await;
    42
}

// ANCHOR: result
async fn result_of(mut answer: Answer) -> Result<u32, Error> {
    let waited = answer.wait_for(Option::is_some).await;
    let value = *waited.expect("the task always sends a result");
    value.expect("`wait_for` waited for `Some`")
}
// ANCHOR_END: result

// ANCHOR: call
struct Call {
    answer: Answer,
    /// Dropping the `Call` cancels the refresh.
    _guard: CancelGuard,
}

fn start_refresh(ctx: &Context) -> Call {
    let (ctx, guard) = ctx.without_cancel().with_timeout(secs(10));
    let (sender, answer) = watch::channel(None);
    tokio::spawn(async move {
        let result = ctx.run(fetch_access_code()).await;
        println!("  the refresh ends with {result:?}");
        sender.send_replace(Some(result));
    });
    Call {
        answer,
        _guard: guard,
    }
}
// ANCHOR_END: call

// ANCHOR: join
fn join_or_start(ctx: &Context, current: &Mutex<Weak<Call>>) -> Arc<Call> {
    let mut current = current.lock().unwrap();
    if let Some(call) = current.upgrade() {
        let is_running = call.answer.borrow().is_none();
        if is_running {
            return call; // join
        }
    }
    let call = Arc::new(start_refresh(ctx)); // start
    *current = Arc::downgrade(&call);
    call
}
// ANCHOR_END: join

// ANCHOR: caller
async fn access_code(ctx: &Context, current: &Mutex<Weak<Call>>) -> Result<u32, Error> {
    ctx.check()?;
    let call = join_or_start(ctx, current);
    // `?` returns this caller's own error. Otherwise, return the refresh's result.
    ctx.run(result_of(call.answer.clone())).await?
}
// ANCHOR_END: caller

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let current = Mutex::default();
    let caller = async |patience| {
        let (ctx, _guard) = Context::background().with_timeout(secs(30));
        let result = timeout(secs(patience), access_code(&ctx, &current)).await;
        matches!(result, Ok(Ok(_)))
    };
    for (title, patience) in [
        ("The first client leaves after 1 s:", [1_u64, 30, 30]),
        ("All three clients leave after 1 s:", [1, 1, 1]),
    ] {
        println!("{title}");
        let served = join_all(patience.map(&caller)).await;
        sleep(secs(1)).await;
        println!("  {} served", served.iter().filter(|&&it| it).count());
    }
}
