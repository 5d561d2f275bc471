#[path = "../hopeless.rs"]
mod answer;
mod client;

use std::task::Poll;
use std::time::Duration;

use answer::{Gate, Refusal};
use ctxtree::{Context, Error};
use grader::poll::Polled;
use grader::time::{elapsed, millis, secs, virtual_time, within};
use grader::{Outcome, ensure, fail, scene};
use tokio::time::sleep;

grader::checks![
    requests_are_served_in_order,
    hopeless_arrival_is_refused,
    waiter_leaves_when_hope_runs_out,
    ended_request_is_told_so,
    queue_is_bounded,
    every_way_out_makes_room,
    slot_that_is_taken_up_late_is_refused,
];

const NEEDS: Duration = millis(150);
static PATIENT: Context = Context::background();

/// The verdict and when it came. A request that is admitted keeps its slot for `needs`.
// ctxvet: allow(context-not-first) the gate stands in for `self`
async fn visit(gate: &Gate, ctx: &Context, needs: Duration) -> (Result<(), Refusal>, Duration) {
    let start = elapsed();
    let slot = gate.admit(ctx, needs).await;
    let at = elapsed() - start;
    if slot.is_ok() {
        sleep(needs).await;
    }
    (slot.map(drop), at)
}

/// A request with no deadline that has just arrived, and has a slot, a place or a refusal.
fn arrive(gate: &Gate, needs: Duration) -> Polled<'_, (Result<(), Refusal>, Duration)> {
    let mut request = Polled::new(visit(gate, &PATIENT, needs));
    let _ = request.poll();
    request
}

fn requests_are_served_in_order() -> Outcome {
    scene("Three requests that need 60s each came to one slot. The second had no deadline.");
    virtual_time(async || {
        let (gate, needs) = (Gate::new(1, 5), secs(60));
        let (ctx, _guard) = PATIENT.with_timeout(needs * 3 + millis(1));
        let verdicts = tokio::join!(
            biased;
            visit(&gate, &ctx, needs),
            visit(&gate, &PATIENT, needs),
            visit(&gate, &ctx, needs),
        );
        ensure!(
            verdicts == ((Ok(()), secs(0)), (Ok(()), needs), (Ok(()), needs * 2)),
            expected = "all are admitted, at 0s, 60s and 120s",
            got = "{verdicts:?}",
            hint = "Each could finish in time. How long may a request with no deadline wait?",
        );
        Ok(())
    })
}

fn hopeless_arrival_is_refused() -> Outcome {
    virtual_time(async || {
        for (budget, slots, room) in [(100, 1, 5), (150, 1, 5), (100, 0, 0)] {
            scene(format!(
                "A request with {budget}ms needed 150ms. Free slots: {slots}, room: {room}."
            ));
            let (ctx, _guard) = PATIENT.with_timeout(millis(budget));
            let (verdict, at) = visit(&Gate::new(slots, room), &ctx, NEEDS).await;
            ensure!(
                verdict == Err(Refusal::TooLate) && at.is_zero(),
                expected = "Err(TooLate) at once",
                got = "{verdict:?} at {at:?}",
                hint = "Its context is live, but what good would a slot do it?",
            );
        }
        Ok(())
    })
}

fn waiter_leaves_when_hope_runs_out() -> Outcome {
    virtual_time(async || {
        for (budget, needs) in [(millis(500), NEEDS), (secs(2), millis(700))] {
            scene(format!(
                "A request with {budget:?} needed {needs:?}, and the only slot stayed taken."
            ));
            let gate = Gate::new(1, 5);
            let _holder = arrive(&gate, secs(60));
            let (ctx, _guard) = PATIENT.with_timeout(budget);
            grader::trace::deadline_in(budget);
            let (verdict, at) = visit(&gate, &ctx, needs).await;
            let last_start = budget - needs;
            ensure!(
                verdict == Err(Refusal::TooLate) && at == last_start,
                expected = "Err(TooLate) at {last_start:?}",
                got = "{verdict:?} at {at:?}",
                hint = "The budget shrinks in the queue. When does waiting stop being of use?",
            );
        }
        Ok(())
    })
}

fn ended_request_is_told_so() -> Outcome {
    virtual_time(async || {
        for (error, after, slots) in [
            (Error::Canceled, 40, 0),
            (Error::Canceled, 0, 1),
            (Error::DeadlineExceeded, 0, 1),
        ] {
            scene(format!(
                "The request ended with {error:?} after {after}ms. Free slots: {slots}."
            ));
            let (ctx, _guard) = client::ending(error, millis(after));
            let (verdict, at) = visit(&Gate::new(slots, 5), &ctx, NEEDS).await;
            ensure!(
                verdict == Err(Refusal::Ended(error)) && at == millis(after),
                expected = "Err(Ended({error:?})) after {after}ms",
                got = "{verdict:?} at {at:?}",
                hint = "Was it your limit that ended the wait, or the request's own context?",
            );
        }
        Ok(())
    })
}

fn queue_is_bounded() -> Outcome {
    virtual_time(async || {
        for (slots, room) in [(1, 2), (3, 1), (2, 0)] {
            scene(format!(
                "Eight requests arrived together. Slots: {slots}, room: {room}."
            ));
            let gate = Gate::new(slots, room);
            let mut requests = [(); 8].map(|()| Polled::new(visit(&gate, &PATIENT, NEEDS)));
            let (mut accepted, mut full) = (0, 0);
            for request in &mut requests {
                match request.poll() {
                    Poll::Pending => accepted += 1,
                    Poll::Ready((Err(Refusal::QueueFull), _)) => full += 1,
                    Poll::Ready(_) => {}
                }
            }
            let wanted = slots + room;
            ensure!(
                accepted == wanted && accepted + full == requests.len(),
                expected = "{wanted} get a slot or a place, and the rest QueueFull at once",
                got = "{accepted} got a slot or a place, and {full} QueueFull",
                hint = "Does a request count as waiting for exactly as long as it waits?",
            );
        }
        Ok(())
    })
}

fn every_way_out_makes_room() -> Outcome {
    virtual_time(async || {
        for (how, error, after) in [
            ("was cancelled", Error::Canceled, 50),
            ("became too late", Error::DeadlineExceeded, 200),
            ("was dropped", Error::DeadlineExceeded, 60_000),
        ] {
            scene(format!(
                "There was room for one to wait. That one {how}, and then another arrived."
            ));
            let gate = Gate::new(1, 1);
            let _holder = arrive(&gate, secs(60));
            let (ctx, _guard) = client::ending(error, millis(after));
            within(millis(100), visit(&gate, &ctx, NEEDS)).await;
            ensure_room(&gate)?;
        }
        scene("There was room for one to wait. That one got the slot, and then another arrived.");
        let gate = Gate::new(1, 1);
        let (holder, mut waiter) = (arrive(&gate, NEEDS), arrive(&gate, NEEDS));
        drop(holder);
        let _ = waiter.poll();
        ensure_room(&gate)
    })
}

fn ensure_room(gate: &Gate) -> Outcome {
    let mut newcomer = Polled::new(visit(gate, &PATIENT, NEEDS));
    let got = match newcomer.poll() {
        Poll::Pending => return Ok(()),
        Poll::Ready((Err(refusal), _)) => format!("it was refused with {refusal:?}"),
        Poll::Ready((Ok(()), _)) => "it was given a slot".to_owned(),
    };
    fail!(
        expected = "the newcomer waits",
        got = "{got}",
        hint = "Does the code that frees the place run on this way out?",
    )
}

fn slot_that_is_taken_up_late_is_refused() -> Outcome {
    scene(
        "A request with 500ms needed 150ms. The slot came free in time, but the runtime was busy \
         and did not poll the request until 400ms.",
    );
    virtual_time(async || {
        let gate = Gate::new(1, 5);
        let holder = arrive(&gate, secs(60));
        let (ctx, _guard) = PATIENT.with_timeout(millis(500));
        let mut waiter = Polled::new(gate.admit(&ctx, NEEDS));
        let _ = waiter.poll();
        drop(holder);
        sleep(millis(400)).await;
        let got = match waiter.poll() {
            Poll::Ready(Err(Refusal::TooLate)) => return Ok(()),
            Poll::Ready(Err(refusal)) => format!("it was refused with {refusal:?}"),
            Poll::Ready(Ok(_)) => "it was given the slot, with only 100ms left".to_owned(),
            Poll::Pending => "it went on waiting".to_owned(),
        };
        fail!(
            expected = "it is refused with TooLate",
            got = "{got}",
            hint = "When the slot and the limit are both ready, which one do you look at?",
        )
    })
}
