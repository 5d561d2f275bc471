#[path = "../stored_context.rs"]
mod answer;
mod request;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use answer::{Connection, Shop};
use ctxtree::{Context, Error};
use grader::time::{elapsed, millis, secs, virtual_time};
use grader::{Outcome, ensure, scene};
use request::{cancelled_after, trace_id, traced};
use tokio::time::sleep;

grader::checks![
    later_requests_are_answered,
    each_query_carries_its_own_values,
    requests_share_one_connection,
    query_ends_at_the_earlier_limit,
    warehouse_is_told_the_limit,
    connecting_is_not_part_of_the_limit,
    overlapping_requests_stay_apart,
    queries_run_at_the_same_time,
    done_request_stops_waiting_to_connect,
    nothing_of_a_request_is_kept,
];

thread_local! {
    static OPENED: Cell<u32> = const { Cell::new(0) };
    static BUDGET: Cell<Option<Duration>> = const { Cell::new(None) };
    static TRACES: RefCell<Vec<Option<u32>>> = const { RefCell::new(Vec::new()) };
}

/// Opens in 500 ms and counts in 100 ms. An item's stock is the length of its name.
struct Warehouse;

impl Connection for Warehouse {
    async fn open() -> Self {
        sleep(millis(500)).await;
        OPENED.set(OPENED.get() + 1);
        Warehouse
    }

    async fn count(&self, ctx: &Context, item: &str) -> Result<u32, Error> {
        TRACES.with_borrow_mut(|traces| traces.push(trace_id(ctx)));
        BUDGET.set(ctx.remaining());
        let wait = if item == "lost" { 60_000 } else { 100 };
        ctx.run(sleep(millis(wait))).await?;
        Ok(item.len() as u32)
    }
}

fn new_shop() -> Shop<Warehouse> {
    OPENED.take();
    TRACES.take();
    Shop::new()
}

/// Like a server, it cancels a request's context once the request has been answered.
// ctxvet: allow(context-not-first) it mirrors `shop.in_stock(ctx, item)`
async fn serve(shop: &Shop<Warehouse>, ctx: Context, item: &str) -> Result<u32, Error> {
    let (ctx, _guard) = ctx.with_cancel();
    shop.in_stock(&ctx, item).await
}

async fn three_requests() -> [Result<u32, Error>; 3] {
    let shop = new_shop();
    [
        serve(&shop, traced(1), "tea").await,
        serve(&shop, traced(2), "coffee").await,
        serve(&shop, traced(3), "milk").await,
    ]
}

fn later_requests_are_answered() -> Outcome {
    scene("Three requests came one after another. Each was cancelled once it had been answered.");
    virtual_time(async || {
        let answers = three_requests().await;
        ensure!(
            answers == [Ok(3), Ok(6), Ok(4)],
            expected = "[Ok(3), Ok(6), Ok(4)]",
            got = "{answers:?}",
            hint = "Under whose context does the second query run?",
        );
        Ok(())
    })
}

fn each_query_carries_its_own_values() -> Outcome {
    scene("Three requests had the trace ids 1, 2 and 3 in their contexts.");
    virtual_time(async || {
        let _ = three_requests().await;
        let traces = TRACES.take();
        ensure!(
            traces == [Some(1), Some(2), Some(3)],
            expected = "the warehouse sees [Some(1), Some(2), Some(3)]",
            got = "it saw {traces:?}",
            hint = "Can any one stored context be right for all three?",
        );
        Ok(())
    })
}

fn requests_share_one_connection() -> Outcome {
    scene("Three requests came one after another.");
    virtual_time(async || {
        let _ = three_requests().await;
        let opened = OPENED.get();
        ensure!(
            opened == 1,
            expected = "one connection is opened",
            got = "{opened} were opened",
            hint = "Which part of the client was right to outlive a request?",
        );
        Ok(())
    })
}

fn query_ends_at_the_earlier_limit() -> Outcome {
    virtual_time(async || {
        let shop = new_shop();
        let _ = serve(&shop, traced(1), "tea").await;
        for (budget, end) in [(millis(700), millis(700)), (secs(30), secs(2))] {
            scene(format!(
                "A later request had {budget:?} left, and the warehouse did not answer."
            ));
            let (ctx, _guard) = traced(2).with_timeout(budget);
            grader::trace::deadline_in(budget);
            let start = elapsed();
            let result = serve(&shop, ctx, "lost").await;
            let took = elapsed() - start;
            ensure!(
                result == Err(Error::DeadlineExceeded) && took == end,
                expected = "Err(DeadlineExceeded) after {end:?}",
                got = "{result:?} after {took:?}",
                hint = "Does the query's context have both the request's deadline and its own?",
            );
        }
        Ok(())
    })
}

fn warehouse_is_told_the_limit() -> Outcome {
    scene("A later request had no deadline. The warehouse read the budget of its query.");
    virtual_time(async || {
        let _ = three_requests().await;
        let budget = BUDGET.take();
        ensure!(
            budget == Some(secs(2)),
            expected = "the budget in the query's context is Some(2s)",
            got = "it was {budget:?}",
            hint =
                "Is the limit in the context, or only around the call, where nobody can read it?",
        );
        Ok(())
    })
}

fn connecting_is_not_part_of_the_limit() -> Outcome {
    scene("The first request spent 500ms connecting. Then the warehouse did not answer its query.");
    virtual_time(async || {
        let result = serve(&new_shop(), traced(1), "lost").await;
        let at = elapsed();
        ensure!(
            result == Err(Error::DeadlineExceeded) && at == millis(2500),
            expected = "Err(DeadlineExceeded) at 2.5s, when the query has had its 2s",
            got = "{result:?} at {at:?}",
            hint = "Does `QUERY_LIMIT` start to count before there is a connection?",
        );
        Ok(())
    })
}

fn overlapping_requests_stay_apart() -> Outcome {
    scene("Two requests arrived together. The second one's client left during the queries.");
    virtual_time(async || {
        let shop = new_shop();
        let leaves = cancelled_after(&traced(2), millis(550));
        let answers = tokio::join!(serve(&shop, traced(1), "tea"), serve(&shop, leaves, "jam"));
        ensure!(
            answers == (Ok(3), Err(Error::Canceled)),
            expected = "(Ok(3), Err(Canceled))",
            got = "{answers:?}",
            hint = "With two requests under way, which of them is the current one?",
        );
        Ok(())
    })
}

fn queries_run_at_the_same_time() -> Outcome {
    scene("Two requests arrived together. Connecting takes 500ms, and a query 100ms.");
    virtual_time(async || {
        let shop = new_shop();
        let _ = tokio::join!(
            serve(&shop, traced(1), "tea"),
            serve(&shop, traced(2), "jam")
        );
        let at = elapsed();
        ensure!(
            at == millis(600),
            expected = "both have been answered at 600ms",
            got = "that took until {at:?}",
            hint = "Does one request hold a lock during its query, so that the other has to queue?",
        );
        Ok(())
    })
}

fn done_request_stops_waiting_to_connect() -> Outcome {
    scene("Connecting takes 500ms. The first client left at 200ms, and then a second came.");
    virtual_time(async || {
        let shop = new_shop();
        let first = serve(&shop, cancelled_after(&traced(1), millis(200)), "tea").await;
        let at = elapsed();
        let second = serve(&shop, traced(2), "coffee").await;
        ensure!(
            first == Err(Error::Canceled) && at == millis(200) && second == Ok(6),
            expected = "Err(Canceled) at 200ms, then Ok(6)",
            got = "{first:?} at {at:?}, then {second:?}",
            hint = "What limits the wait for the connection?",
        );
        Ok(())
    })
}

fn nothing_of_a_request_is_kept() -> Outcome {
    struct Login;
    scene("A request had its user's login among its values, and was answered.");
    virtual_time(async || {
        let (shop, login) = (new_shop(), Arc::new(Login));
        let _ = serve(&shop, traced(1).with_value(login.clone()), "tea").await;
        ensure!(
            Arc::strong_count(&login) == 1,
            expected = "the login is freed with the request",
            got = "the shop still holds it",
            hint = "A context keeps all its values alive. Is one still in a field?",
        );
        Ok(())
    })
}
