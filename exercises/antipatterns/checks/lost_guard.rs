#[path = "../lost_guard.rs"]
mod answer;
mod request;

use std::sync::OnceLock;
use std::time::Duration;

use answer::{Market, Ticker, quote};
use ctxtree::{Context, Error};
use grader::time::{elapsed, millis, secs, tasks_left, virtual_time, within};
use grader::{Outcome, ensure, scene};
use request::cancelled_after;
use tokio::sync::mpsc::Sender;
use tokio::time::sleep;

grader::checks![
    quote_is_answered,
    quote_ends_at_the_earlier_limit,
    quote_cancels_on_success,
    kept_ticker_delivers,
    dropped_ticker_ends_its_task,
    ticker_ends_with_its_parent,
];

/// Answers after `delay`. Its stream has three prices, `delay` apart, and then goes quiet.
/// The stream has a task of its own, which only the context can end.
struct Exchange {
    price: u32,
    delay: Duration,
    // ctxvet: allow(context-in-struct) the check inspects what the answer passed
    given: OnceLock<Context>,
}

fn exchange(price: u32, delay: Duration) -> Exchange {
    let given = OnceLock::new();
    Exchange {
        price,
        delay,
        given,
    }
}

impl Market for Exchange {
    async fn price(&self, ctx: &Context) -> Result<u32, Error> {
        self.given.get_or_init(|| ctx.clone());
        ctx.run(sleep(self.delay)).await?;
        Ok(self.price)
    }

    async fn stream(self, ctx: Context, prices: Sender<u32>) {
        let heartbeat = ctx.clone();
        grader::task::spawn(async move {
            heartbeat.done().await;
        });
        for rise in 0..3 {
            if ctx.run(sleep(self.delay)).await.is_ok() {
                let _ = prices.try_send(self.price + rise);
            }
        }
        ctx.done().await;
    }
}

fn quote_is_answered() -> Outcome {
    virtual_time(async || {
        for (price, delay) in [(42, millis(100)), (7, millis(1900))] {
            scene(format!("The market needed {delay:?} to answer {price}."));
            let start = elapsed();
            let result = quote(&Context::background(), &exchange(price, delay)).await;
            let took = elapsed() - start;
            ensure!(
                result == Ok(price) && took == delay,
                expected = "Ok({price}) after {delay:?}",
                got = "{result:?} after {took:?}",
                hint = "Nobody called `cancel`. What else cancels a context, and on which line?",
            );
        }
        Ok(())
    })
}

fn quote_ends_at_the_earlier_limit() -> Outcome {
    virtual_time(async || {
        for (left, end) in [(secs(30), secs(2)), (millis(700), millis(700))] {
            scene(format!("The caller had {left:?}, and the market hung."));
            let (ctx, _guard) = Context::background().with_timeout(left);
            grader::trace::deadline_in(left);
            let start = elapsed();
            let result = quote(&ctx, &exchange(42, secs(60))).await;
            let took = elapsed() - start;
            ensure!(
                result == Err(Error::DeadlineExceeded) && took == end,
                expected = "Err(DeadlineExceeded) after {end:?}",
                got = "{result:?} after {took:?}",
                hint = "Does the market's context have both the caller's deadline and its own?",
            );
        }
        Ok(())
    })
}

fn quote_cancels_on_success() -> Outcome {
    scene("The market answered after 100ms, and kept a clone of its context.");
    virtual_time(async || {
        let market = exchange(42, millis(100));
        let _ = quote(&Context::background(), &market).await;
        ensure!(
            market.given.get().is_some_and(Context::is_done),
            expected = "that context is done when `quote` has returned",
            got = "it was still live, and so is anything that the market started under it",
            hint = "Is the guard ever dropped?",
        );
        Ok(())
    })
}

fn kept_ticker_delivers() -> Outcome {
    scene("A ticker was started and kept. The price changed once a minute.");
    virtual_time(async || {
        let mut ticker = Ticker::start(&Context::background(), exchange(42, secs(60)));
        let prices = [ticker.next().await, ticker.next().await];
        ensure!(
            prices == [Some(42), Some(43)],
            expected = "[Some(42), Some(43)]",
            got = "{prices:?}",
            hint = "Does the stream's guard live longer than the call of `start`?",
        );
        Ok(())
    })
}

fn dropped_ticker_ends_its_task() -> Outcome {
    scene("Five streams each started a task under their context. Then four tickers were dropped.");
    virtual_time(async || {
        let (server, _guard) = Context::background().with_cancel();
        let start = |_| Ticker::start(&server, exchange(42, secs(1)));
        let mut tickers: Vec<_> = (0..5).map(start).collect();
        sleep(secs(10)).await;
        let before = tasks_left().await;
        tickers.truncate(1);
        let (after, wanted) = (tasks_left().await, before / 5);
        ensure!(
            after == wanted,
            expected = "{wanted} of the {before} tasks left",
            got = "{after} left",
            hint = "Who owns the guard, and is that owner dropped when the ticker is?",
        );
        Ok(())
    })
}

fn ticker_ends_with_its_parent() -> Outcome {
    scene("A ticker was kept, but its parent context was cancelled before the first price.");
    virtual_time(async || {
        let ctx = cancelled_after(&Context::background(), millis(500));
        let mut ticker = Ticker::start(&ctx, exchange(42, secs(1)));
        let next = within(secs(60), ticker.next()).await.flatten();
        let at = elapsed();
        ensure!(
            next.is_none() && at == millis(500),
            expected = "`next` gives None at 500ms",
            got = "{next:?} at {at:?}",
            hint = "Is the stream's context still a child of the one that `start` was given?",
        );
        Ok(())
    })
}
