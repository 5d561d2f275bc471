#[path = "../lost_message.rs"]
mod answer;

use std::collections::VecDeque;
use std::time::Duration;

use answer::{Closed, hand_over};
use grader::cancel::at_every_wait;
use grader::poll::Polled;
use grader::time::{elapsed, millis, settle, virtual_time};
use grader::{Outcome, ensure, scene};
use tokio::sync::mpsc::{Sender, channel};
use tokio::task::JoinHandle;
use tokio::time::sleep;

grader::checks![
    jobs_enter_as_soon_as_there_is_room,
    room_wakes_it,
    a_closed_queue_leaves_the_backlog,
    no_job_is_lost_at_any_wait,
    no_job_is_lost_beside_another_sender,
];

/// Not `Clone`, as the task says.
struct Job(u32);

const PACE: Duration = millis(7);

fn jobs(count: u32) -> VecDeque<Job> {
    (1..=count).map(Job).collect()
}

fn numbers(backlog: &VecDeque<Job>) -> Vec<u32> {
    backlog.iter().map(|job| job.0).collect()
}

/// A queue with room for two, and a worker that takes a job from it at each `PACE`.
fn worker() -> (Sender<Job>, JoinHandle<Vec<u32>>) {
    let (queue, mut jobs) = channel::<Job>(2);
    let worker = tokio::spawn(async move {
        let mut taken = Vec::new();
        loop {
            sleep(PACE).await;
            match jobs.recv().await {
                Some(job) => taken.push(job.0),
                None => return taken,
            }
        }
    });
    (queue, worker)
}

fn jobs_enter_as_soon_as_there_is_room() -> Outcome {
    scene("Five jobs went to a queue with room for two, from which one was taken every 7ms.");
    virtual_time(async || {
        let (queue, worker) = worker();
        let mut backlog = jobs(5);
        let result = hand_over(&mut backlog, &queue).await;
        let (at, left) = (elapsed(), numbers(&backlog));
        drop(queue);
        let taken = worker.await.unwrap_or_default();
        ensure!(
            taken == [1, 2, 3, 4, 5] && left.is_empty(),
            expected = "the worker gets [1, 2, 3, 4, 5], and the backlog is empty",
            got = "it got {taken:?}, and the backlog holds {left:?}",
            hint = "Does it go on until the backlog is empty, from the front?",
        );
        ensure!(
            result == Ok(()) && at == PACE * 3,
            expected = "Ok(()) at 21ms, when there is room for the last job",
            got = "{result:?} at {at:?}",
            hint = "Does it wait for anything but room, or for room that it has no job for?",
        );
        Ok(())
    })
}

fn room_wakes_it() -> Outcome {
    scene("It waited at a full queue. Then a worker took a job, and the clock stood still.");
    virtual_time(async || {
        let (queue, mut workers) = channel(1);
        let mut backlog = jobs(2);
        let mut call = Polled::new(hand_over(&mut backlog, &queue));
        let _ = call.poll();
        settle().await;
        let _ = workers.try_recv();
        ensure!(
            call.task().wakes() > 0,
            expected = "the room wakes it",
            got = "it slept on",
            hint = "Is it waiting for the queue, or for a timer?",
        );
        Ok(())
    })
}

fn a_closed_queue_leaves_the_backlog() -> Outcome {
    scene("Two of four jobs had filled the queue when the workers went away.");
    virtual_time(async || {
        let (queue, workers) = channel(2);
        grader::task::spawn(async move {
            sleep(PACE).await;
            drop(workers);
        });
        let mut backlog = jobs(4);
        let result = hand_over(&mut backlog, &queue).await;
        let left = numbers(&backlog);
        ensure!(
            result == Err(Closed) && left == [3, 4],
            expected = "Err(Closed), with [3, 4] in the backlog",
            got = "{result:?}, with {left:?} in the backlog",
            hint = "Where does the job that could not be sent end up?",
        );
        Ok(())
    })
}

/// Cancels a hand-over of six jobs at each wait, while another sender has `others` jobs to send.
fn none_is_lost(others: usize, hint: &str) -> Outcome {
    const OTHER: u32 = 0;
    at_every_wait(async |cut| {
        let (queue, worker) = worker();
        let other_sender = queue.clone();
        grader::task::spawn(async move {
            for _ in 0..others {
                let _ = other_sender.send(Job(OTHER)).await;
            }
        });
        let mut backlog = jobs(6);
        cut.run(hand_over(&mut backlog, &queue)).await;
        drop(queue);
        let (mut taken, left) = (worker.await.unwrap_or_default(), numbers(&backlog));
        taken.retain(|job| *job != OTHER);
        let all = [&taken[..], &left[..]].concat();
        let lost = Vec::from_iter((1..=6).filter(|job| !all.contains(job)));
        ensure!(
            all == [1, 2, 3, 4, 5, 6],
            expected = "each job is with the worker or in the backlog, in order",
            got = "the worker got {taken:?} and the backlog holds {left:?}; lost: {lost:?}",
            hint = "{hint}",
        );
        Ok(())
    })
}

fn no_job_is_lost_at_any_wait() -> Outcome {
    scene("Six jobs went to a slow worker, through a queue with room for two.");
    none_is_lost(0, "Who owned the next job while it waited for room?")
}

fn no_job_is_lost_beside_another_sender() -> Outcome {
    scene("Six jobs went to a slow worker, while a second sender also waited for room.");
    none_is_lost(
        2,
        "Is the room that it waited for still its own when it sends? Who has the permit?",
    )
}
