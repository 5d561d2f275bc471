#[path = "../fan_out.rs"]
mod answer;
mod client;
mod fan_out_scope;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use answer::{Backends, Failure, Limits, Page, Source, page};
use ctxtree::{Context, Error};
use grader::time::{elapsed, millis, secs, settle, virtual_time, within};
use grader::{Outcome, ensure, scene};
use tokio::time::{Instant, sleep};

grader::checks![
    sources_are_asked_together,
    required_failure_ends_it_at_once,
    optional_source_is_left_out,
    silent_required_source_is_missing,
    end_of_the_request_is_no_fault_of_a_source,
    nothing_is_asked_for_an_ended_request,
    each_source_gets_its_own_deadline,
    nothing_outlives_the_page,
];

const LIMITS: Limits = Limits {
    required: secs(2),
    optional: millis(400),
};

/// What a source does, and after how many milliseconds.
#[derive(Clone, Copy)]
enum Plan {
    Answers(u64),
    Fails(u64),
}
use Plan::{Answers, Fails};
const SILENT: Plan = Answers(3_600_000);

#[derive(Clone)]
struct Sources {
    /// In the order of `Source`.
    plans: [Plan; 3],
    // ctxvet: allow(context-in-struct) the check inspects what the answer passed
    asked: Arc<Mutex<Vec<(Source, Context)>>>,
    /// Each call in progress holds a clone.
    calls: Arc<Mutex<Arc<()>>>,
}

impl Backends for Sources {
    async fn ask(&self, ctx: &Context, source: Source) -> Option<String> {
        self.asked.lock().unwrap().push((source, ctx.clone()));
        let _call = self.calls.lock().unwrap().clone();
        let plan = self.plans[source as usize];
        let (Answers(wait) | Fails(wait)) = plan;
        sleep(millis(wait)).await;
        matches!(plan, Answers(_)).then(|| format!("{source:?} after {wait}"))
    }
}

impl Sources {
    fn new(plans: [Plan; 3]) -> Self {
        Sources {
            plans,
            asked: Arc::default(),
            calls: Arc::default(),
        }
    }

    async fn page(&self, ctx: &Context, limits: Limits) -> (Result<Page, Failure>, Duration) {
        let start = elapsed();
        (page(ctx, self, limits).await, elapsed() - start)
    }

    fn asked(&self) -> Vec<(Source, Context)> {
        self.asked.lock().unwrap().clone()
    }
}

async fn run(plans: [Plan; 3]) -> (Result<Page, Failure>, Duration) {
    let sources = Sources::new(plans);
    sources.page(&Context::background(), LIMITS).await
}

fn page_of(account: u64, prices: u64, recent: Option<u64>) -> Result<Page, Failure> {
    Ok(Page {
        account: format!("Account after {account}"),
        prices: format!("Prices after {prices}"),
        recent: recent.map(|wait| format!("Recent after {wait}")),
    })
}

fn sources_are_asked_together() -> Outcome {
    virtual_time(async || {
        for waits @ [account, prices, recent] in [[100, 900, 20], [70, 30, 300]] {
            scene(format!("The three sources answered after {waits:?} ms."));
            let (result, at) = run(waits.map(Answers)).await;
            let slowest = millis(account.max(prices).max(recent));
            ensure!(
                result == page_of(account, prices, Some(recent)) && at == slowest,
                expected = "a page with all three answers at {slowest:?}",
                got = "{result:?} at {at:?}",
                hint = "Is each call polled from the start, and is each answer waited for?",
            );
        }
        Ok(())
    })
}

fn required_failure_ends_it_at_once() -> Outcome {
    virtual_time(async || {
        for source in [Source::Account, Source::Prices] {
            scene(format!(
                "{source:?} failed after 50ms, while the other two were silent."
            ));
            let mut plans = [SILENT; 3];
            plans[source as usize] = Fails(50);
            let (result, at) = run(plans).await;
            ensure!(
                result == Err(Failure::Missing(source)) && at == millis(50),
                expected = "Err(Missing({source:?})) at 50ms",
                got = "{result:?} at {at:?}",
                hint = "Is the failure noticed when it happens, or when all three have ended?",
            );
        }
        Ok(())
    })
}

fn optional_source_is_left_out() -> Outcome {
    virtual_time(async || {
        for (plan, what, end) in [(Fails(10), "failed", 100), (SILENT, "was silent", 400)] {
            scene(format!(
                "The required sources answered within 100ms. Recent, with a limit of 400ms, {what}."
            ));
            let (result, at) = run([Answers(100), Answers(80), plan]).await;
            ensure!(
                result == page_of(100, 80, None) && at == millis(end),
                expected = "a page without `recent` at {end}ms",
                got = "{result:?} at {at:?}",
                hint = "Which limit does Recent get, who enforces it, and may it fail the page?",
            );
        }
        Ok(())
    })
}

fn silent_required_source_is_missing() -> Outcome {
    virtual_time(async || {
        for source in [Source::Account, Source::Prices] {
            scene(format!(
                "{source:?} was silent past its limit of 2s. The request was still live."
            ));
            let mut plans = [Answers(100); 3];
            plans[source as usize] = SILENT;
            let (result, at) = run(plans).await;
            ensure!(
                result == Err(Failure::Missing(source)) && at == secs(2),
                expected = "Err(Missing({source:?})) at 2s",
                got = "{result:?} at {at:?}",
                hint = "Whose deadline passed: the request's, or the source's own?",
            );
        }
        Ok(())
    })
}

fn end_of_the_request_is_no_fault_of_a_source() -> Outcome {
    virtual_time(async || {
        for error in [Error::Canceled, Error::DeadlineExceeded] {
            for source in [Source::Prices, Source::Recent] {
                scene(format!(
                    "The request ended with {error:?} at 200ms. Only {source:?} had not answered."
                ));
                let mut plans = [Answers(100); 3];
                plans[source as usize] = SILENT;
                let (ctx, _guard) = client::ending(error, millis(200));
                let (result, at) = Sources::new(plans).page(&ctx, LIMITS).await;
                ensure!(
                    result == Err(Failure::Ended(error)) && at == millis(200),
                    expected = "Err(Ended({error:?})) at 200ms",
                    got = "{result:?} at {at:?}",
                    hint = "When a source's context ends, who can say whether the request has too?",
                );
            }
        }
        Ok(())
    })
}

fn nothing_is_asked_for_an_ended_request() -> Outcome {
    scene("The client had left before `page` was called.");
    virtual_time(async || {
        let (ctx, _guard) = client::ending(Error::Canceled, secs(0));
        let sources = Sources::new([Answers(10); 3]);
        let (result, _) = sources.page(&ctx, LIMITS).await;
        let asked = sources.asked().len();
        ensure!(
            result == Err(Failure::Ended(Error::Canceled)) && asked == 0,
            expected = "Err(Ended(Canceled)), with no source asked",
            got = "{result:?}, with {asked} asked",
            hint = "Which is looked at first, the call or the context?",
        );
        Ok(())
    })
}

fn each_source_gets_its_own_deadline() -> Outcome {
    struct RequestId;
    scene("The request had 30s and a request id. The limits were 3s required and 250ms optional.");
    virtual_time(async || {
        let (ctx, _guard) = Context::background().with_timeout(secs(30));
        let limits = Limits {
            required: secs(3),
            optional: millis(250),
        };
        let (sources, start) = (Sources::new([Answers(10); 3]), Instant::now());
        let _ = sources.page(&ctx.with_value(RequestId), limits).await;
        let calls = sources.asked().len();
        ensure!(
            calls == 3,
            expected = "three calls",
            got = "{calls}",
            hint = "Is each source asked exactly once?",
        );
        for (source, given) in sources.asked() {
            let limit = [limits.required, limits.required, limits.optional][source as usize];
            let budget = given.deadline().map(|deadline| deadline - start);
            let has_id = given.value::<RequestId>().is_some();
            let id = if has_id { "with" } else { "without" };
            ensure!(
                budget == Some(limit) && has_id,
                expected = "{source:?} is given a budget of {limit:?}, with the request id",
                got = "a budget of {budget:?}, {id} the request id",
                hint = "Which context do you pass to `ask`, and what does it derive from?",
            );
        }
        Ok(())
    })
}

fn nothing_outlives_the_page() -> Outcome {
    virtual_time(async || {
        for (plans, what) in [
            ([Fails(50), SILENT, SILENT], "Account failed after 50ms"),
            ([SILENT; 3], "`page` was dropped after 100ms"),
            ([Answers(50); 3], "All three sources answered"),
        ] {
            scene(format!("{what}. The request's own context stayed live."));
            let sources = Sources::new(plans);
            within(millis(100), sources.page(&Context::background(), LIMITS)).await;
            settle().await;
            let calls = Arc::strong_count(&sources.calls.lock().unwrap()) - 1;
            let asked = sources.asked();
            let live = asked.iter().filter(|(_, ctx)| !ctx.is_done()).count();
            ensure!(
                calls == 0 && live == 0,
                expected = "no call in progress, and every source's context done",
                got = "{calls} calls in progress, and {live} contexts live",
                hint = "Who owns each call and each guard, and does that owner end with `page`?",
            );
        }
        Ok(())
    })
}
