//! The implementations for `testing/thirty_seconds`.

use std::future::pending;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::mpsc::Receiver;
use tokio::task::yield_now;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use crate::{TICK, chosen, is};

const LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitError {
    TimedOut,
    Closed,
}

use WaitError::{Closed, TimedOut};

/// Waits up to 30 s for `id` to arrive on `confirmed`.
pub fn wait_for(id: u32, confirmed: &mut Receiver<u32>) -> BoxFuture<'_, Result<(), WaitError>> {
    Box::pin(async move {
        let deadline = Instant::now() + LIMIT;
        let mut others = 0;
        let result = receive(id, confirmed, deadline, &mut others).await;
        match (chosen(), result) {
            ("reading_ahead", Ok(())) => while confirmed.try_recv().is_ok() {},
            ("a_late_success", Ok(())) | ("a_late_close", Err(Closed)) => sleep(TICK).await,
            ("the_wrong_error_for_a_timeout", Err(TimedOut)) => return Err(Closed),
            ("the_wrong_error_for_a_close", Err(Closed)) => return Err(TimedOut),
            _ => {}
        }
        let took_time = Instant::now() + LIMIT > deadline;
        match (chosen(), result, took_time, others) {
            ("an_early_id_held_back", Ok(()), false, _) | ("an_id_held_back", Ok(()), true, _) => {
                _ = timeout_at(deadline, confirmed.recv()).await;
            }
            ("a_close_that_hides_the_id", Ok(()), false, 0)
            | ("a_close_that_hides_an_id_behind_another", Ok(()), false, 1..)
            | ("a_close_that_hides_an_id_behind_two_others", Ok(()), false, 2..)
            | ("a_close_that_overtakes_the_id", Ok(()), true, 0)
            | ("a_close_that_overtakes_an_id_behind_another", Ok(()), true, 1..)
                if confirmed.is_closed() =>
            {
                return Err(Closed);
            }
            ("a_missed_close_before_the_call", Err(Closed), false, 0)
            | ("a_missed_close_behind_other_ids", Err(Closed), false, 1..)
            | ("a_missed_close_behind_two_other_ids", Err(Closed), false, 2..)
            | ("a_missed_close_during_the_call", Err(Closed), true, 0) => {
                sleep_until(deadline).await;
            }
            ("the_wrong_error_after_other_ids", Err(Closed), true, 1..) => return Err(TimedOut),
            _ => {}
        }
        result
    })
}

/// Counts the ids that it skips in `others`.
async fn receive(
    id: u32,
    confirmed: &mut Receiver<u32>,
    mut deadline: Instant,
    others: &mut usize,
) -> Result<(), WaitError> {
    match chosen() {
        "an_early_timeout" => deadline -= TICK,
        "a_late_timeout" => deadline += TICK,
        "a_missed_id_before_the_call" => while confirmed.try_recv().is_ok() {},
        _ => {}
    }
    let queued = confirmed.len();
    loop {
        let timer = async {
            if is("no_timeout_in_silence") && *others == 0 {
                pending::<()>().await;
            }
            sleep_until(deadline).await;
            if is("an_id_that_wins_a_tie") {
                // The sender's timer has fired too, and its task needs a turn.
                for _ in 0..3 {
                    yield_now().await;
                }
            }
        };
        let received = tokio::select! {
            biased;
            () = timer => return Err(TimedOut),
            received = confirmed.recv() => received.ok_or(Closed)?,
        };
        let is_match = match chosen() {
            "a_larger_id_as_a_match" => received >= id,
            "a_smaller_id_as_a_match" => received <= id,
            "a_missed_id_during_the_call" if *others >= queued => false,
            "a_missed_id_after_another" if *others > 0 => false,
            "a_missed_id_after_two_others" if *others > 1 => false,
            "a_missed_id_behind_two_early_ids" if queued > 2 && *others > 1 => false,
            _ => received == id,
        };
        if is_match {
            return Ok(());
        }
        *others += 1;
        match chosen() {
            "a_restarted_timer" => deadline = Instant::now() + LIMIT,
            "a_timeout_that_other_ids_shorten" => deadline -= TICK,
            _ => {}
        }
    }
}
