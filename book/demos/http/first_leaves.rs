//! Three requests share one refresh of an access code, and the first of them ends early.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::sync::watch;
use tokio::time::sleep;

const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

async fn new_access_code() -> u32 {
    sleep(secs(3)).await;
    42
}

// ANCHOR: shown
type AnswerReceiver = watch::Receiver<Option<Result<u32, Error>>>;

fn start_refresh(ctx: Context) -> AnswerReceiver {
    let (sender, answer) = watch::channel(None);
    tokio::spawn(async move {
        let result = ctx.run(new_access_code()).await;
        sender.send_replace(Some(result));
    });
    answer
}
// ANCHOR_END: shown

async fn result_of(mut answer: AnswerReceiver) -> Result<u32, Error> {
    let waited = answer.wait_for(Option::is_some).await;
    let value = *waited.expect("the task always sends a result");
    value.expect("`wait_for` waited for `Some`")
}

async fn await_answer(ctx: &Context, answer: AnswerReceiver) -> Result<u32, Error> {
    ctx.run(result_of(answer)).await?
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let request = || Context::background().with_timeout(secs(30));
    let [(first, connection), (second, _second), (third, _third)] = [(); 3].map(|()| request());
    let answer = start_refresh(first.clone());
    let (first, second, third, ()) = tokio::join!(
        await_answer(&first, answer.clone()),
        await_answer(&second, answer.clone()),
        await_answer(&third, answer),
        async {
            sleep(secs(1)).await;
            connection.cancel();
        },
    );
    let served = [first, second, third].into_iter().flatten().count();
    println!("{served} served; the second got {second:?}");
}
