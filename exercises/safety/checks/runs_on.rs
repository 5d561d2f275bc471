#[path = "../runs_on.rs"]
mod answer;

use std::future::pending;
use std::pin::Pin;
use std::sync::Arc;
use std::thread;

use answer::render;
use grader::poll::Polled;
use grader::stepped::{patiently, stepped_time};
use grader::threads::{Gate, eventually};
use grader::time::settle;
use grader::{Lesson, Outcome, ensure, lesson, scene};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

grader::checks![
    pages_are_drawn_off_the_runtime,
    it_waits_for_a_slot,
    a_cancel_stops_it_after_the_page_in_hand,
    the_slot_is_taken_until_the_drawing_ends,
    the_slot_is_kept_between_pages,
];

const PAGES: u32 = 4;
const ON_THE_RUNTIME: &str = "drawn on the runtime's thread";

type Call = Pin<Box<dyn Future<Output = Vec<String>>>>;

struct Document {
    /// Each page as it is begun. It closes when `draw` is dropped.
    begun: UnboundedReceiver<u32>,
    gate: Gate,
}

/// A call whose `draw` stops at the gate during page `held`.
fn start(pages: u32, slots: &Arc<Semaphore>, held: Option<u32>) -> (Call, Document) {
    let (begin, begun) = unbounded_channel();
    let (gate, runtime) = (Gate::default(), thread::current().id());
    let document = Document {
        begun,
        gate: gate.clone(),
    };
    let draw = move |page| {
        let _ = begin.send(page);
        if thread::current().id() == runtime {
            return ON_THE_RUNTIME.to_owned();
        }
        if held == Some(page) {
            gate.pass();
        }
        format!("page {page}")
    };
    (Box::pin(render(pages, slots.clone(), draw)), document)
}

/// Drops a call while page `held` is being drawn.
async fn cancel_during(held: u32, slots: &Arc<Semaphore>) -> Result<Document, Lesson> {
    let (call, mut document) = start(PAGES, slots, Some(held));
    let reached = patiently(async {
        let reach = async {
            while document.begun.recv().await? != held {}
            grader::trace::cancel("the future was dropped");
            Some(())
        };
        tokio::select! {
            _ = call => None,
            reached = reach => reached,
        }
    });
    reached.await.flatten().ok_or_else(|| {
        lesson!(
            expected = "it waits while page {held} is drawn on another thread",
            got = "it never got to that",
            hint = "Does it still draw every page when nobody cancels it?",
        )
    })?;
    settle().await;
    Ok(document)
}

fn pages_are_drawn_off_the_runtime() -> Outcome {
    stepped_time(async {
        let slots = Arc::new(Semaphore::new(2));
        for pages in [3, 1] {
            scene(format!(
                "A document of {pages} pages was rendered, uncancelled."
            ));
            let drawn = patiently(start(pages, &slots, None).0).await;
            let wanted = Some(Vec::from_iter(
                (0..pages).map(|page| format!("page {page}")),
            ));
            ensure!(
                drawn == wanted,
                expected = "{wanted:?}",
                got = "{drawn:?}",
                hint = "Which thread draws, and does anything tell it to stop too soon?",
            );
        }
        Ok(())
    })
}

fn it_waits_for_a_slot() -> Outcome {
    scene("Every slot was taken. One became free, and at that moment the call was cancelled.");
    stepped_time(async {
        let slots = Arc::new(Semaphore::new(0));
        let (call, document) = start(PAGES, &slots, Some(0));
        let mut call = Polled::new(call);
        let _ = call.poll();
        settle().await;
        // The semaphore gives a new permit straight to the first in its queue.
        slots.add_permits(1);
        ensure!(
            eventually(|| slots.available_permits() == 0),
            expected = "it queues for a slot before it draws",
            got = "it was not in the semaphore's queue",
            hint = "What limits the number of documents now?",
        );
        drop(call);
        document.gate.open();
        slot_comes_back(&slots).await
    })
}

fn a_cancel_stops_it_after_the_page_in_hand() -> Outcome {
    stepped_time(async {
        for held in 0..PAGES {
            scene(format!(
                "It was cancelled while page {held} of 0..{PAGES} was being drawn."
            ));
            let mut document = cancel_during(held, &Arc::new(Semaphore::new(1))).await?;
            document.gate.open();
            let mut later = Vec::new();
            while let Some(Some(page)) = patiently(document.begun.recv()).await {
                later.push(page);
            }
            ensure!(
                later.is_empty(),
                expected = "no further page is begun",
                got = "it went on to draw {later:?}",
                hint = "Nothing can stop that thread from outside. How would it find out?",
            );
        }
        Ok(())
    })
}

fn the_slot_is_taken_until_the_drawing_ends() -> Outcome {
    stepped_time(async {
        for held in 0..PAGES {
            scene(format!(
                "It had the only slot, and was cancelled during page {held}."
            ));
            let slots = Arc::new(Semaphore::new(1));
            let document = cancel_during(held, &slots).await?;
            ensure!(
                slots.available_permits() == 0,
                expected = "the slot stays taken while that page is being drawn",
                got = "it was free, so a second document could start beside this one",
                hint = "Who owns the permit: the future, or the thread that does the work?",
            );
            document.gate.open();
            slot_comes_back(&slots).await?;
        }
        Ok(())
    })
}

fn the_slot_is_kept_between_pages() -> Outcome {
    scene("It had the only slot. During its first page, a second document queued for that slot.");
    stepped_time(async {
        let slots = Arc::new(Semaphore::new(1));
        let (call, mut document) = start(PAGES, &slots, Some(0));
        let first = async {
            call.await;
            pending().await
        };
        let second = async {
            document.begun.recv().await;
            let _slot = tokio::join!(biased; slots.acquire(), async { document.gate.open() });
            1 + document.begun.len() as u32
        };
        let both = async {
            tokio::select! {
                never = first => never,
                begun = second => begun,
            }
        };
        let begun = patiently(both).await.ok_or_else(|| {
            lesson!(
                expected = "the second gets the slot when the first has been drawn",
                got = "it never got the slot",
                hint = "Is the permit dropped when the last page is done?",
            )
        })?;
        ensure!(
            begun == PAGES,
            expected = "the second gets the slot after all {PAGES} pages of the first",
            got = "it got the slot after {begun} of them",
            hint =
                "Is the slot given back between two pages? How many documents can then be begun?",
        );
        Ok(())
    })
}

async fn slot_comes_back(slots: &Semaphore) -> Outcome {
    ensure!(
        patiently(slots.acquire()).await.is_some(),
        expected = "the slot is given back once nothing is being drawn",
        got = "it stayed taken",
        hint = "Is the permit dropped on every way out?",
    );
    Ok(())
}
