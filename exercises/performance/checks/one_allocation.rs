#[path = "../one_allocation.rs"]
mod answer;

use std::sync::Arc;

use answer::{Request, request, with_locale, with_request};
use grader::heap::measure;
use grader::source::Source;
use grader::{Outcome, bystanders, ensure, keys, scene};
use textbook::Context;

grader::checks![
    facts_come_back,
    ten_facts_take_one_allocation,
    reading_allocates_nothing,
    locale_changes_for_the_child_only,
    newer_request_shadows_older_locale,
    parent_is_kept,
    other_modules_cannot_shadow_it,
    facts_go_with_the_context,
    other_modules_cannot_name_the_key,
];

/// Requests 1 and 2 differ in every field.
fn sample(number: u8) -> Request {
    let first = number == 1;
    Request {
        id: number.into(),
        trace: 7000 + u128::from(number),
        span: 100 + u64::from(number),
        sampled: first,
        client: [192, 0, 2, number].into(),
        user: first.then_some(42),
        tenant: format!("tenant {number}").into(),
        region: if first { "eu" } else { "us" },
        locale: if first { "fr" } else { "en" },
        attempt: 10 + number,
    }
}

fn carrying(request: &Request) -> Context {
    with_request(&Context::background(), request)
}

fn locale(ctx: &Context) -> &'static str {
    request(ctx).map_or("no request", |request| request.locale)
}

fn facts_come_back() -> Outcome {
    scene("Two requests got a context each, and a third context got none. Then each was read.");
    let stored = [Some(sample(1)), Some(sample(2)), None];
    let contexts =
        (stored.each_ref()).map(|it| it.as_ref().map_or(Context::background(), carrying));
    for (stored, ctx) in stored.iter().zip(&contexts) {
        let found = request(ctx);
        ensure!(
            found == *stored,
            expected = "{stored:?}",
            got = "{found:?}",
            hint = "Does each context carry all ten facts of its own request?",
        );
    }
    Ok(())
}

fn ten_facts_take_one_allocation() -> Outcome {
    for sample in [sample(1), sample(2)] {
        scene("`with_request` stored a request's ten facts.");
        let allocations = measure(|| carrying(&sample)).1.allocations;
        ensure!(
            allocations <= 1,
            expected = "1 allocation",
            got = "{allocations} allocations",
            hint = "How many links does it add, and does anything in them get a block of its own?",
        );
    }
    Ok(())
}

fn reading_allocates_nothing() -> Outcome {
    scene("`request` read the facts back.");
    let ctx = carrying(&sample(1));
    for ctx in [&ctx, &with_locale(&ctx, "de")] {
        let allocations = measure(|| request(ctx)).1.allocations;
        ensure!(
            allocations == 0,
            expected = "no allocation",
            got = "{allocations} allocation(s)",
            hint = "Is the tenant's text shared, or copied?",
        );
    }
    Ok(())
}

fn locale_changes_for_the_child_only() -> Outcome {
    scene("A request's locale was fr. `with_locale` made one child with de, and one with ja.");
    let parent = carrying(&sample(1));
    let (left, usage) = measure(|| with_locale(&parent, "de"));
    let right = with_locale(&parent, "ja");
    let seen = [&parent, &left, &right].map(locale);
    ensure!(
        seen == ["fr", "de", "ja"],
        expected = "the parent and the two children see fr, de and ja",
        got = "{seen:?}",
        hint = "Does `with_locale` add a link that `request` finds, and leave the others alone?",
    );
    let (mut wanted, found) = (sample(1), request(&left));
    wanted.locale = "de";
    ensure!(
        found.as_ref() == Some(&wanted),
        expected = "Some({wanted:?})",
        got = "{found:?}",
        hint = "What became of the other nine facts?",
    );
    let allocations = usage.allocations;
    ensure!(
        allocations <= 1,
        expected = "`with_locale` makes 1 allocation",
        got = "{allocations} allocations",
        hint = "What does it allocate besides the link?",
    );
    Ok(())
}

fn newer_request_shadows_older_locale() -> Outcome {
    scene(
        "`with_locale` chose de. Below that, `with_request` stored a request whose locale is en.",
    );
    for (above, before) in [
        (carrying(&sample(1)), "de"),
        (Context::background(), "no request"),
    ] {
        let german = with_locale(&above, "de");
        let seen = [&german, &with_request(&german, &sample(2))].map(locale);
        ensure!(
            seen == [before, "en"],
            expected = "{before} above the new request, and en below it",
            got = "{seen:?}",
            hint = "If a locale can be under two keys, how does a reader know which is nearer?",
        );
    }
    Ok(())
}

fn parent_is_kept() -> Outcome {
    struct Other;
    scene("The parent had another module's value, and was cancelled after the facts were added.");
    let (parent, guard) = Context::background().with_value(Other).with_cancel();
    let child = with_request(&parent, &sample(1));
    let derived = [
        ("with_request", child.clone()),
        ("with_locale", with_locale(&child, "de")),
        ("with_locale, with no request", with_locale(&parent, "de")),
    ];
    guard.cancel();
    for (call, ctx) in derived {
        let (done, found) = (ctx.is_done(), ctx.value::<Other>().is_some());
        ensure!(
            done && found,
            expected = "the context from {call} is done, and has that value",
            got = "done: {done}, has the value: {found}",
            hint = "Which context is the new one derived from?",
        );
    }
    Ok(())
}

fn other_modules_cannot_shadow_it() -> Outcome {
    scene("Under request 1, another module stored request 2 with a plain `with_value`.");
    for (key, ctx) in bystanders!(carrying(&sample(1)), "Request", sample(2)) {
        let id = request(&ctx).map(|request| request.id);
        ensure!(
            id == Some(1),
            expected = "the id is still Some(1)",
            got = "{id:?} after it was stored as `{key}`",
            hint = "Who can name the type that you use as the key?",
        );
    }
    Ok(())
}

fn facts_go_with_the_context() -> Outcome {
    scene("A request was stored, its locale was changed, and both contexts were dropped.");
    let sample = sample(1);
    let held = measure(|| drop(with_locale(&carrying(&sample), "de")))
        .1
        .held;
    let owners = Arc::strong_count(&sample.tenant) - 1;
    ensure!(
        held == 0 && owners == 0,
        expected = "nothing is left",
        got = "{held} bytes, and {owners} clone(s) of the tenant",
        hint = "Who owns the facts, now that no context does?",
    );
    Ok(())
}

fn other_modules_cannot_name_the_key() -> Outcome {
    scene("The author of another module read your file, looking for a type to store.");
    let source = Source::new(include_str!("../one_allocation.rs"));
    keys::are_private(&source, &["Request"])
}
