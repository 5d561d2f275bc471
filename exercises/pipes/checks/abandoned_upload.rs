#[path = "../abandoned_upload.rs"]
mod answer;

use std::cell::RefCell;
use std::future::pending;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use answer::{Store, StoreError, upload};
use grader::cancel::at_every_wait_once;
use grader::heap::Mark;
use grader::scenarios::{Draw, generated};
use grader::time::{millis, virtual_time_once};
use grader::{Outcome, ensure, scene};
use tokio::time::sleep;

grader::checks![
    success_publishes_the_file,
    failure_discards_once,
    dropped_upload_discards_once,
    generated_scenarios,
];

const CHUNKS: [&str; 2] = ["head", "body"];

/// Records each call as it begins.
#[derive(Default)]
struct Recorder {
    calls: RefCell<Vec<String>>,
    /// The number of the call that returns an error, where `create` is call 0.
    failing: Option<usize>,
    /// The number of the call that never returns.
    hanging: Option<usize>,
    is_instant: bool,
}

impl Recorder {
    async fn slow_call(&self, call: String) -> Result<(), StoreError> {
        let number = Some(self.calls.borrow().len());
        self.calls.borrow_mut().push(call);
        if number == self.hanging {
            pending::<()>().await;
        }
        if !self.is_instant {
            sleep(millis(100)).await;
        }
        if number == self.failing {
            Err(StoreError)
        } else {
            Ok(())
        }
    }

    fn calls(&self) -> String {
        self.calls.borrow().join(", ")
    }
}

impl Store for Recorder {
    fn create(&self, name: &str) {
        self.calls.borrow_mut().push(format!("create({name})"));
    }

    async fn append(&self, name: &str, chunk: &str) -> Result<(), StoreError> {
        self.slow_call(format!("append({name}, {chunk})")).await
    }

    async fn publish(&self, name: &str) -> Result<(), StoreError> {
        self.slow_call(format!("publish({name})")).await
    }

    fn discard(&self, name: &str) {
        self.calls.borrow_mut().push(format!("discard({name})"));
    }
}

/// The calls of an upload that succeeds.
fn steps(name: &str, chunks: &[&str]) -> Vec<String> {
    let mut steps = vec![format!("create({name})")];
    steps.extend(chunks.iter().map(|it| format!("append({name}, {it})")));
    steps.push(format!("publish({name})"));
    steps
}

fn success_publishes_the_file() -> Outcome {
    virtual_time_once(async {
        for (name, chunks) in [("cv", &CHUNKS[..]), ("empty", &[])] {
            scene(format!("An upload of {chunks:?} ran to its end."));
            let store = Recorder::default();
            let result = upload(&store, name, chunks).await;
            let (calls, wanted) = (store.calls(), steps(name, chunks).join(", "));
            ensure!(
                result.is_ok() && calls == wanted,
                expected = "Ok(()) after {wanted}",
                got = "{result:?} after {calls}",
                hint = "If there is a guard, when is it dropped, and what does it know by then?",
            );
        }
        Ok(())
    })
}

fn failure_discards_once() -> Outcome {
    virtual_time_once(async {
        let steps = steps("cv", &CHUNKS);
        for (at, step) in steps.iter().enumerate().skip(1) {
            scene(format!("The call {step} returned an error."));
            let store = Recorder {
                failing: Some(at),
                ..Recorder::default()
            };
            let result = upload(&store, "cv", &CHUNKS).await;
            let (calls, wanted) = (store.calls(), steps[..=at].join(", ") + ", discard(cv)");
            ensure!(
                result.is_err() && calls == wanted,
                expected = "Err(StoreError) after {wanted}",
                got = "{result:?} after {calls}",
                hint = "On this way out of the function, how many pieces of code clean up?",
            );
        }
        Ok(())
    })
}

fn dropped_upload_discards_once() -> Outcome {
    scene("An upload of two chunks lost its caller.");
    at_every_wait_once(async |cut| {
        let store = Recorder::default();
        if cut.run(upload(&store, "photo", &CHUNKS)).await.is_some() {
            return Ok(());
        }
        let calls = store.calls();
        ensure!(
            calls.matches("discard(photo)").count() == calls.matches("create(photo)").count(),
            expected = "the draft is discarded, once",
            got = "{calls}",
            hint = "Which of your code still runs when the future is dropped at that `.await`?",
        );
        Ok(())
    })
}

fn generated_scenarios() -> Outcome {
    generated(80, any_upload)
}

fn any_upload(draw: &mut Draw) -> Outcome {
    let (name, mut chunks) = (draw.pick(&["cv", "", " Menü.txt"]), Vec::new());
    for _ in 0..draw.size(9) {
        chunks.push(draw.pick(&["a", "", "é\n", " "]));
    }
    let steps = steps(name, &chunks);
    let at = 1 + draw.index(chunks.len() + 1);
    let (step, cut_short) = (
        &steps[at],
        format!("{}, discard({name})", steps[..=at].join(", ")),
    );
    let (mut failing, mut hanging, mut most_polls) = (None, None, 100);
    let mut owner_panics = false;
    let (how, wanted, wanted_end) = match draw.pick(&[0, 0, 1, 1, 2, 2, 3]) {
        0 => (
            "ran to its end".to_owned(),
            steps.join(", "),
            Poll::Ready(Ok(())),
        ),
        1 => {
            failing = Some(at);
            let how = format!("got an error from call {}, {step}", at + 1);
            (how, cut_short, Poll::Ready(Err(StoreError)))
        }
        2 => {
            hanging = Some(at);
            owner_panics = draw.one_in(2);
            let why = if owner_panics {
                ", because its owner panicked"
            } else {
                ""
            };
            (
                format!("was dropped during call {}, {step}{why}", at + 1),
                cut_short,
                Poll::Pending,
            )
        }
        _ => {
            most_polls = 0;
            (
                "was dropped before its first poll".to_owned(),
                String::new(),
                Poll::Pending,
            )
        }
    };
    scene(format!("An upload of {chunks:?} as {name:?} {how}."));
    let attempt = || {
        let store = Recorder {
            failing,
            hanging,
            is_instant: true,
            ..Recorder::default()
        };
        let mut end = Poll::Pending;
        let _ = catch_unwind(AssertUnwindSafe(|| {
            let mut upload = pin!(upload(&store, name, &chunks));
            for _ in 0..most_polls {
                end = upload
                    .as_mut()
                    .poll(&mut Context::from_waker(Waker::noop()));
                if end.is_ready() {
                    break;
                }
            }
            if owner_panics {
                resume_unwind(Box::new(()));
            }
        }));
        let calls = store.calls();
        ensure!(
            // A draft may be made before the first poll, if it is guarded by then.
            calls == wanted
                || most_polls == 0 && calls == format!("create({name}), discard({name})"),
            expected = "the calls [{wanted}]",
            got = "the calls [{calls}]",
            hint = "Is every chunk treated alike? On this way out, who cleans up, and how often?",
        );
        ensure!(
            end == wanted_end,
            expected = "{wanted_end:?}",
            got = "{end:?}",
            hint = "Does the caller learn how it ended?",
        );
        Ok(())
    };
    // The first attempt pays for whatever is set up only once.
    attempt()?;
    let mark = Mark::now();
    attempt()?;
    let held = mark.since().held;
    ensure!(
        held <= 0,
        expected = "it leaves nothing in memory",
        got = "each such upload leaks {held} bytes",
        hint = "If a guard is forgotten, what becomes of the things that it owns?",
    );
    Ok(())
}
