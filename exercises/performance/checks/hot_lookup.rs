#[path = "../hot_lookup.rs"]
mod answer;

use std::any::TypeId;
use std::cell::{Cell, RefCell};

use answer::{Locale, Trace, export};
use grader::scenarios::{Draw, generated};
use grader::source::rounds_to_wrap;
use grader::{Outcome, ensure, scene};
use textbook::{Context, Error};

grader::checks![
    each_request_gets_its_own_locale,
    traced_requests_are_logged,
    present_values_are_looked_up_once,
    absent_values_are_looked_up_once,
    cancel_stops_the_export,
    deadline_is_reported_as_a_deadline,
    generated_scenarios,
];

thread_local! {
    /// Whether the next call of `write` runs an export for another request.
    static NESTS: Cell<bool> = const { Cell::new(false) };
}

struct Counted {
    inner: Context,
    state: Cell<Result<(), Error>>,
    lookups: RefCell<Vec<TypeId>>,
}

impl answer::Context for Counted {
    fn value<T: 'static>(&self) -> Option<&T> {
        self.lookups.borrow_mut().push(TypeId::of::<T>());
        self.inner.value()
    }

    fn check(&self) -> Result<(), Error> {
        self.state.get()
    }
}

struct Run {
    result: Result<(), Error>,
    lines: Vec<String>,
    log: Vec<String>,
    lookups: Vec<TypeId>,
    /// Whether `write` was called while the context was done.
    wrote_late: bool,
}

/// `ending` gives the number of calls of `write` and `log` after which the context ends, and its
/// error.
fn run(ctx: &Context, amounts: &[u64], ending: Option<(usize, Error)>) -> Run {
    let counted = Counted {
        inner: ctx.clone(),
        state: Cell::new(Ok(())),
        lookups: RefCell::default(),
    };
    let calls = Cell::new(0);
    let end_if_due = || match ending {
        Some((after, error)) if after == calls.get() => counted.state.set(Err(error)),
        _ => {}
    };
    end_if_due();
    let keep = |all: &mut Vec<String>, line| {
        all.push(line);
        if NESTS.replace(false) {
            run(
                &Context::background()
                    .with_value(Locale("fr"))
                    .with_value(Trace(99)),
                &[1],
                None,
            );
        }
        calls.set(calls.get() + 1);
        end_if_due();
    };
    let (mut lines, mut log) = (Vec::new(), Vec::new());
    let mut wrote_late = false;
    let write = |line| {
        wrote_late |= counted.state.get().is_err();
        keep(&mut lines, line);
    };
    let result = export(&counted, amounts, write, |line| keep(&mut log, line));
    Run {
        result,
        lines,
        log,
        lookups: counted.lookups.take(),
        wrote_late,
    }
}

fn each_request_gets_its_own_locale() -> Outcome {
    let root = Context::background();
    for (locale, wanted) in [
        (Some("de"), ["12,05", "0,99"]),
        (Some("en"), ["12.05", "0.99"]),
        (Some("fr"), ["12,05", "0,99"]),
        (None, ["12.05", "0.99"]),
    ] {
        scene(format!(
            "Several requests exported 1205 and 99 cents in turn. This one's locale was {locale:?}."
        ));
        let ctx = locale.map_or(root.clone(), |locale| root.with_value(Locale(locale)));
        let Run { result, lines, .. } = run(&ctx, &[1205, 99], None);
        ensure!(
            result.is_ok() && lines == wanted,
            expected = "Ok(()) after {wanted:?}",
            got = "{result:?} after {lines:?}",
            hint = "Whose context did the decimal mark come from, and how long is it kept?",
        );
    }
    Ok(())
}

fn traced_requests_are_logged() -> Outcome {
    scene(
        "Three requests exported two rows each: under trace 7, with no trace, and under trace 8.",
    );
    let root = Context::background();
    for (ctx, wanted) in [
        (
            root.with_value(Trace(7)),
            &["trace 7: row 0", "trace 7: row 1"][..],
        ),
        (root.clone(), &[]),
        (
            root.with_value(Trace(8)),
            &["trace 8: row 0", "trace 8: row 1"],
        ),
    ] {
        let Run { log, .. } = run(&ctx, &[1205, 99], None);
        ensure!(
            log == wanted,
            expected = "the log {wanted:?}",
            got = "{log:?}",
            hint = "Is each row still logged, exactly when its own request has a trace?",
        );
    }
    Ok(())
}

fn each_is_looked_up_once(ctx: &Context, values: &str, question: &str) -> Outcome {
    let rows = rounds_to_wrap(include_str!("../hot_lookup.rs")).max(5000);
    scene(format!("A request with {values} exported {rows} rows."));
    let Run {
        lines,
        log,
        lookups,
        ..
    } = run(ctx, &vec![1205; rows], None);
    let written = lines.len();
    ensure!(
        written == rows,
        expected = "{rows} lines",
        got = "{written} lines",
        hint = "Does every amount still get its line?",
    );
    let logged = ctx.value::<Trace>().map_or(0, |_| written);
    let last = log.last().map_or("", String::as_str);
    ensure!(
        log.len() == logged && (logged == 0 || last == format!("trace 7: row {}", rows - 1)),
        expected = "{logged} rows are logged, each with its own number",
        got = "the log ended with {last:?}",
        hint = "Is a long export logged in the same way as a short one?",
    );
    none_is_repeated(&lookups, question)
}

fn none_is_repeated(lookups: &[TypeId], question: &str) -> Outcome {
    let [locale, trace] = [TypeId::of::<Locale>(), TypeId::of::<Trace>()]
        .map(|key| lookups.iter().filter(|&&asked| asked == key).count());
    ensure!(
        locale <= 1 && trace <= 1,
        expected = "at most 1 lookup of each",
        got = "{locale} of Locale, and {trace} of Trace",
        hint = "{question}",
    );
    Ok(())
}

fn present_values_are_looked_up_once() -> Outcome {
    let ctx = Context::background().with_value(Locale("de"));
    each_is_looked_up_once(
        &ctx.with_value(Trace(7)),
        "a Locale and a Trace",
        "Which of the calls in the loop are given the context, and what do they ask it?",
    )
}

fn absent_values_are_looked_up_once() -> Outcome {
    each_is_looked_up_once(
        &Context::background(),
        "no Locale and no Trace",
        "Can a value that was absent for the first row be there for the second?",
    )
}

fn stops_with(error: Error, question: &str) -> Outcome {
    for (rows, after) in [(10, 3), (10, 0), (10, 9), (5000, 1), (5000, 1301)] {
        scene(format!(
            "The context of an export of {rows} rows ended with {error:?} after {after} lines."
        ));
        let ending = Some((after, error));
        let Run { result, lines, .. } = run(&Context::background(), &[100; 5000][..rows], ending);
        let written = lines.len();
        ensure!(
            result == Err(error) && written == after,
            expected = "Err({error:?}) after {after} lines",
            got = "{result:?} after {written} lines",
            hint = "{question}",
        );
    }
    Ok(())
}

fn cancel_stops_the_export() -> Outcome {
    stops_with(
        Error::Canceled,
        "Which of `value` and `check` can give a new result while the loop runs?",
    )
}

fn deadline_is_reported_as_a_deadline() -> Outcome {
    stops_with(
        Error::DeadlineExceeded,
        "A context can end in two ways. Where does the error that you return come from?",
    )
}

fn generated_scenarios() -> Outcome {
    generated(400, any_export)
}

fn any_export(draw: &mut Draw) -> Outcome {
    let locale = draw.pick(&[
        None,
        Some("de"),
        Some("fr"),
        Some("en"),
        Some("de-CH"),
        Some(""),
        Some("DE"),
        Some("fr-CA"),
        Some("es"),
    ]);
    let trace = draw.pick(&[None, Some(7), Some(0), Some(u32::MAX)]);
    let mut amounts = Vec::new();
    for _ in 0..draw.size(5) {
        let most = draw.pick(&[u64::MAX, 100, 100_000]);
        amounts.push(draw.number(most));
    }
    let per_row = 1 + usize::from(trace.is_some());
    let (after, error) = (
        draw.size(per_row * amounts.len()),
        draw.pick(&[Error::Canceled, Error::DeadlineExceeded]),
    );
    let ending = draw.one_in(2).then_some((after, error));
    let fate = match ending {
        None => "stayed live".to_owned(),
        Some(_) => format!("ended with {error:?} after {after} call(s) of `write` and `log`"),
    };
    let nests = draw.one_in(4);
    let nested = if nests {
        " The first `write` ran another export, with \"fr\" and trace 99."
    } else {
        ""
    };
    scene(format!(
        "A request with the locale {locale:?} and the trace {trace:?} exported {amounts:?}. \
         Its context {fate}.{nested}"
    ));
    NESTS.set(nests);
    let mut ctx = Context::background();
    if let Some(locale) = locale {
        ctx = ctx.with_value(Locale(locale));
    }
    if let Some(trace) = trace {
        ctx = ctx.with_value(Trace(trace));
    }
    let Run {
        result,
        lines,
        log,
        lookups,
        wrote_late,
    } = run(&ctx, &amounts, ending);

    let rows = ending.map_or(amounts.len(), |_| after.div_ceil(per_row));
    let mark = if matches!(locale, Some("de" | "fr")) {
        ','
    } else {
        '.'
    };
    let (mut right_lines, mut right_log) = (Vec::new(), Vec::new());
    for (row, cents) in amounts[..rows].iter().enumerate() {
        right_lines.push(format!("{}{mark}{:02}", cents / 100, cents % 100));
        if let Some(id) = trace {
            right_log.push(format!("trace {id}: row {row}"));
        }
    }
    ensure!(
        lines == right_lines,
        expected = "the lines {right_lines:?}",
        got = "{lines:?}",
        hint = "Is each line as it was before, and is `check` called just before each?",
    );
    ensure!(
        !wrote_late,
        expected = "no line is written once the context is done",
        got = "one was",
        hint = "What runs between `check` and `write`? Can the context end there?",
    );
    ensure!(
        log == right_log,
        expected = "the log {right_log:?}",
        got = "{log:?}",
        hint = "Is each row that was written still logged, whatever its trace id, and even if the \
                context ended during `write`?",
    );
    let right = if rows < amounts.len() {
        Err(error)
    } else {
        Ok(())
    };
    ensure!(
        // With nothing left to write, it need not notice the end.
        result == right || ending.is_some() && result == Err(error),
        expected = "{right:?}",
        got = "{result:?}",
        hint = "Is it the context's own error if the export was cut short, and `Ok` if it is live?",
    );
    none_is_repeated(
        &lookups,
        "Which way through this export asks for a value a second time?",
    )
}
