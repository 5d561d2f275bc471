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

type AnswerReceiver = watch::Receiver<Option<Result<u32, Error>>>;

async fn new_access_code() -> u32 {
    sleep(secs(3)).await;
    42
}

// ANCHOR: result
async fn result_of(mut answer: AnswerReceiver) -> Result<u32, Error> {
    // Fails only if the task dropped the sender without sending a result.
    let waited = answer.wait_for(Option::is_some).await;
    // A reference to the value in the channel.
    let borrowed = waited.expect("the task always sends a result");
    // A copy of that value. For a type that is not `Copy`, write `borrowed.clone()`.
    let value: Option<Result<u32, Error>> = *borrowed;
    value.expect("`wait_for` waited for `Some`")
}
// ANCHOR_END: result

// ANCHOR: call
struct Refresh {
    answer: AnswerReceiver,
    /// Dropping this cancels the task's context.
    _guard: CancelGuard,
}

fn start_refresh(ctx: &Context) -> Refresh {
    let (ctx, guard) = ctx.without_cancel().with_timeout(secs(10));
    let (sender, answer) = watch::channel(None);
    tokio::spawn(async move {
        let result = ctx.run(new_access_code()).await;
        println!("  the refresh ends with {result:?}");
        sender.send_replace(Some(result));
    });
    Refresh {
        answer,
        _guard: guard,
    }
}
// ANCHOR_END: call

// ANCHOR: join
fn join_or_start(ctx: &Context, current: &Mutex<Weak<Refresh>>) -> Arc<Refresh> {
    let mut current = current.lock().unwrap();
    if let Some(refresh) = current.upgrade() {
        let is_running = refresh.answer.borrow().is_none();
        if is_running {
            return refresh; // join
        }
    }
    let refresh = Arc::new(start_refresh(ctx)); // start
    *current = Arc::downgrade(&refresh);
    refresh
}
// ANCHOR_END: join

// ANCHOR: caller
async fn access_code(ctx: &Context, current: &Mutex<Weak<Refresh>>) -> Result<u32, Error> {
    ctx.check()?;
    let refresh = join_or_start(ctx, current);
    let answer = refresh.answer.clone();
    match ctx.run(result_of(answer)).await {
        Ok(result) => result,     // the refresh has ended, with a code or an error
        Err(error) => Err(error), // this caller's own context is done
    }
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
