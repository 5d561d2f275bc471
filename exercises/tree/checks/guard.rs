#[path = "../guard.rs"]
mod answer;

use std::future::pending;
use std::panic::{self, AssertUnwindSafe};
use std::task::Poll;

use answer::Context;
use grader::heap::measure;
use grader::poll::Polled;
use grader::{Outcome, allow_panics, ensure, scene};
use textbook::Error;

grader::checks![
    background_is_never_done,
    background_costs_nothing,
    guard_cancels_when_told,
    cancel_goes_down_only,
    dropped_context_changes_nothing,
    dropped_guard_cancels,
    guard_outlives_its_context,
    abandoned_future_cancels,
    panic_cancels,
    requests_leave_nothing_behind,
    background_keeps_no_children,
    guard_has_one_owner,
];

const CANCELLED: Result<(), Error> = Err(Error::Canceled);

fn expect(who: &str, ctx: &Context, expected: Result<(), Error>, hint: &str) -> Outcome {
    let got = ctx.check();
    ensure!(
        got == expected,
        expected = "`check` on {who} gives {expected:?}",
        got = "{got:?}",
        hint = "{hint}",
    );
    Ok(())
}

fn background_is_never_done() -> Outcome {
    scene("A child of a background context was cancelled, and the background was then awaited.");
    let root = Context::background();
    root.with_cancel().1.cancel();
    expect("the background", &root, Ok(()), "What could end a root?")?;
    let mut done = Polled::new(root.done());
    let (poll, wakes) = (done.poll(), done.task().wakes());
    ensure!(
        poll.is_pending() && wakes == 0,
        expected = "`done` is Pending, with 0 wake-ups",
        got = "{poll:?}, with {wakes} wake-ups",
        hint = "What would a `select!` on this context do to the work beside it?",
    );
    Ok(())
}

fn background_costs_nothing() -> Outcome {
    scene("A background context was made.");
    let allocations = measure(Context::background).1.allocations;
    ensure!(
        allocations == 0,
        expected = "allocations: 0",
        got = "allocations: {allocations}",
        hint = "What use is a node to a context that can never be cancelled?",
    );
    Ok(())
}

fn guard_cancels_when_told() -> Outcome {
    scene("A task awaited a clone of a new context, and then its guard's `cancel` was called.");
    let (ctx, guard) = Context::background().with_cancel();
    expect(
        "the new context",
        &ctx,
        Ok(()),
        "What has cancelled it already?",
    )?;
    let clone = ctx.clone();
    let mut done = Polled::new(clone.done());
    let before = done.poll();
    guard.cancel();
    expect(
        "the context",
        &ctx,
        CANCELLED,
        "Do the guard and the context share a node?",
    )?;
    let (wakes, after) = (done.task().wakes(), done.poll());
    ensure!(
        before.is_pending() && wakes > 0 && after == Poll::Ready(Error::Canceled),
        expected = "Pending, a wake-up, and then Ready(Canceled)",
        got = "{before:?}, {wakes} wake-ups, and then {after:?}",
        hint = "What does `done` wait for?",
    );
    Ok(())
}

fn cancel_goes_down_only() -> Outcome {
    scene("A server had two requests, and the first had a query. The first was cancelled.");
    let (server, _server_guard) = Context::background().with_cancel();
    let (first, first_guard) = server.with_cancel();
    let (second, _second_guard) = server.with_cancel();
    let (query, _query_guard) = first.with_cancel();
    first_guard.cancel();
    let hint = "Whose node does the guard hold?";
    expect("the server", &server, Ok(()), hint)?;
    expect("the second request", &second, Ok(()), hint)?;
    expect(
        "the query",
        &query,
        CANCELLED,
        "Does the parent's node know of the new one?",
    )
}

fn dropped_context_changes_nothing() -> Outcome {
    scene("A clone of a context was dropped, while its guard was still held.");
    let (ctx, _guard) = Context::background().with_cancel();
    drop(ctx.clone());
    expect(
        "the original",
        &ctx,
        Ok(()),
        "Which of the two types has the right to cancel?",
    )
}

fn dropped_guard_cancels() -> Outcome {
    scene("A function returned early, and its guard went out of scope without a `cancel`.");
    let (ctx, guard) = Context::background().with_cancel();
    drop(guard);
    expect(
        "its context",
        &ctx,
        CANCELLED,
        "Which of your code runs when a guard is dropped?",
    )
}

fn guard_outlives_its_context() -> Outcome {
    let (server, _server_guard) = Context::background().with_cancel();
    for above in [Context::background(), server] {
        for (is_told, how) in [(true, "told to cancel"), (false, "dropped")] {
            scene(format!(
                "A request's context got a child, and was dropped. Then its guard was {how}."
            ));
            let (request, guard) = above.with_cancel();
            let (child, _child_guard) = request.with_cancel();
            #[allow(
                clippy::drop_non_drop,
                reason = "the starter's `Context` has no fields yet"
            )]
            drop(request);
            let hint = "Does dropping a `Context` end anything?";
            expect("the child, before that,", &child, Ok(()), hint)?;
            if is_told {
                guard.cancel();
            } else {
                drop(guard);
            }
            let hint = "Once no `Context` holds the request's node, what keeps it for the guard?";
            expect("the child", &child, CANCELLED, hint)?;
        }
    }
    Ok(())
}

fn abandoned_future_cancels() -> Outcome {
    scene("A handler held a guard across an `.await`, and was dropped there.");
    let (ctx, guard) = Context::background().with_cancel();
    let mut handler = Polled::new(async move {
        pending::<()>().await;
        guard.cancel();
    });
    let _ = handler.poll();
    drop(handler);
    expect(
        "its context",
        &ctx,
        CANCELLED,
        "What is left to run in a dropped future?",
    )
}

fn panic_cancels() -> Outcome {
    scene("A handler panicked while it held a guard.");
    let (ctx, guard) = Context::background().with_cancel();
    allow_panics();
    let _ = panic::catch_unwind(AssertUnwindSafe(move || {
        let _guard = guard;
        panic::resume_unwind(Box::new(()));
    }));
    expect(
        "its context",
        &ctx,
        CANCELLED,
        "Does anybody want its work after a panic?",
    )
}

fn requests_leave_nothing_behind() -> Outcome {
    scene("1,000 requests came and went under one server, and each dropped its guard.");
    let (server, _guard) = Context::background().with_cancel();
    let serve = |requests| (0..requests).for_each(|_| drop(server.with_cancel()));
    serve(10);
    let held = measure(|| serve(1000)).1.held;
    ensure!(
        held < 1000,
        expected = "the server is no bigger than before",
        got = "it grew by {held} bytes",
        hint = "The context was dropped before its guard. Is its node still cancelled?",
    );
    Ok(())
}

fn background_keeps_no_children() -> Outcome {
    scene("100 children of a background context were live at once. Then everything was dropped.");
    let ((), usage) = measure(|| {
        let root = Context::background();
        drop([(); 100].map(|()| root.with_cancel()));
    });
    let held = usage.held;
    ensure!(
        held == 0,
        expected = "nothing stays in memory",
        got = "{held} bytes do",
        hint =
            "A root has nothing to tell its children. Do they all meet in one node, at one lock?",
    );
    Ok(())
}

fn guard_has_one_owner() -> Outcome {
    scene("Somebody tried to clone a guard.");
    // A type's own constant hides a trait's, but this one exists only if `T` is `Clone`.
    struct Is<T>(T);
    #[allow(dead_code, reason = "only a wrong answer reaches it")]
    impl<T: Clone> Is<T> {
        const CLONE: bool = true;
    }
    trait Otherwise {
        const CLONE: bool = false;
    }
    impl<T> Otherwise for Is<T> {}
    ensure!(
        !Is::<answer::CancelGuard>::CLONE,
        expected = "that does not compile",
        got = "`CancelGuard` is `Clone`",
        hint = "What does dropping one copy do to the owner of the other?",
    );
    Ok(())
}
