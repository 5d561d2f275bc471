#[path = "../mutable_value.rs"]
mod answer;
mod request;

use answer::{step, trail};
use ctxtree::Context;
use grader::time::{secs, virtual_time_once, within};
use grader::{Outcome, ensure, scene};
use request::{trace_id, traced};
use tokio::time::sleep;

grader::checks![
    nested_steps_make_a_trail,
    concurrent_steps_stay_apart,
    dropped_step_leaves_no_mark,
    kept_context_keeps_its_trail,
    step_keeps_the_rest_of_the_context,
    kept_context_ends_with_the_request,
    strangers_string_is_no_trail,
];

/// A step that logs after `seconds`.
async fn log_in(ctx: &Context, name: &str, seconds: u64) -> String {
    step(ctx, name, async |ctx| {
        sleep(secs(seconds)).await;
        trail(ctx)
    })
    .await
}

fn nested_steps_make_a_trail() -> Outcome {
    scene("Inside `checkout`, the step `stock` logged, then `payment`, then `checkout` itself.");
    virtual_time_once(async {
        let root = Context::background();
        let lines = step(&root, "checkout", async |ctx| {
            let stock = log_in(ctx, "stock", 1).await;
            [stock, log_in(ctx, "payment", 1).await, trail(ctx)]
        })
        .await;
        let wanted = ["checkout > stock", "checkout > payment", "checkout"];
        let outside = trail(&root);
        ensure!(
            lines == wanted && outside.is_empty(),
            expected = "{wanted:?}, and \"\" outside",
            got = "{lines:?}, and {outside:?} outside",
            hint = "Does a step's trail begin with the trail of the step around it?",
        );
        Ok(())
    })
}

fn concurrent_steps_stay_apart() -> Outcome {
    scene("Inside `search`, `hotels` and `flights` ran at once. They logged at 1s and at 2s.");
    virtual_time_once(async {
        let lines = step(&Context::background(), "search", async |ctx| {
            let lines = tokio::join!(log_in(ctx, "hotels", 1), log_in(ctx, "flights", 2));
            [lines.0, lines.1]
        })
        .await;
        let wanted = ["search > hotels", "search > flights"];
        ensure!(
            lines == wanted,
            expected = "{wanted:?}",
            got = "{lines:?}",
            hint = "The lock makes them take turns. Does it give each a trail of its own?",
        );
        Ok(())
    })
}

fn dropped_step_leaves_no_mark() -> Outcome {
    scene("Inside `load`, the step `cache` was dropped by a timeout. Then `disk` logged.");
    virtual_time_once(async {
        let line = step(&Context::background(), "load", async |ctx| {
            within(secs(1), log_in(ctx, "cache", 60)).await;
            log_in(ctx, "disk", 1).await
        })
        .await;
        ensure!(
            line == "load > disk",
            expected = "\"load > disk\"",
            got = "{line:?}",
            hint = "Is there something to undo after the await? What if that line never runs?",
        );
        Ok(())
    })
}

fn kept_context_keeps_its_trail() -> Outcome {
    scene("Work that was started in `order > audit` kept its context, and logged afterwards.");
    virtual_time_once(async {
        let kept = step(&Context::background(), "order", async |ctx| {
            step(ctx, "audit", async |ctx| ctx.without_cancel()).await
        })
        .await;
        let line = trail(&kept);
        ensure!(
            line == "order > audit",
            expected = "\"order > audit\"",
            got = "{line:?}",
            hint = "Does the end of a step change what an existing context holds?",
        );
        Ok(())
    })
}

fn step_keeps_the_rest_of_the_context() -> Outcome {
    scene("A request with the trace id 7 was cancelled during a step.");
    virtual_time_once(async {
        let (request, guard) = traced(7).with_cancel();
        let (id, done) = step(&request, "load", async |ctx| {
            guard.cancel();
            (trace_id(ctx), ctx.is_done())
        })
        .await;
        ensure!(
            id == Some(7) && done,
            expected = "in the step, the trace id is Some(7) and `is_done` is true",
            got = "the trace id was {id:?} and `is_done` was {done}",
            hint = "Is the step's context a child of the one that it was given?",
        );
        Ok(())
    })
}

fn kept_context_ends_with_the_request() -> Outcome {
    scene("Work that was started in a step kept its context. The step ended before the request.");
    virtual_time_once(async {
        let (request, guard) = Context::background().with_cancel();
        let kept = step(&request, "audit", async |ctx| ctx.clone()).await;
        let after_step = kept.check();
        guard.cancel();
        let after_request = kept.check();
        ensure!(
            after_step.is_ok() && after_request.is_err(),
            expected = "`check` gives Ok(()) after the step, and Err(Canceled) after the request",
            got = "{after_step:?} after the step, and {after_request:?} after the request",
            hint = "A step only names the work. Does yours hold a guard, which ends it too?",
        );
        Ok(())
    })
}

fn strangers_string_is_no_trail() -> Outcome {
    scene("A careless module had put a `String` and a `Vec<String>` in the request's context.");
    virtual_time_once(async {
        // ctxvet: allow(primitive-value) an answer that uses a bare key must collide with it
        let ctx = Context::background().with_value("en-GB".to_owned());
        let line = log_in(&ctx.with_value(vec!["admin".to_owned()]), "load", 1).await;
        ensure!(
            line == "load",
            expected = "\"load\"",
            got = "{line:?}",
            hint = "The type is the key. Who else can use the type that you chose?",
        );
        Ok(())
    })
}
