//! The implementations for `testing/no_task_left`.

use std::future::pending;
use std::mem::take;
use std::time::Duration;

use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use tokio::runtime::Handle;
use tokio::task::{AbortHandle, yield_now};
use tokio::time::sleep;

use crate::{TICK, chosen, is};

/// One part of an index, and how it will answer.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub takes: Duration,
    pub answer: Result<u32, Failed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed;

/// Asks every shard, and adds up their answers.
pub fn search(shards: Vec<Shard>) -> BoxFuture<'static, Result<u32, Failed>> {
    Box::pin(async move {
        let mut tasks = Tasks::default();
        if !is("no_tasks") {
            tasks.helper = Some(tokio::spawn(pending::<()>()).abort_handle());
        }
        let result = ask_all(shards, &mut tasks).await;
        tasks.result = Some(result);
        match (chosen(), result) {
            ("a_late_sum", Ok(_)) | ("a_late_failure", Err(_)) => sleep(TICK).await,
            ("waiting_for_its_tasks", _) => {
                for task in tasks.shards.iter().chain(&tasks.helper) {
                    task.abort();
                    while !task.is_finished() {
                        yield_now().await;
                    }
                }
            }
            _ => {}
        }
        result
    })
}

async fn ask_all(shards: Vec<Shard>, tasks: &mut Tasks) -> Result<u32, Failed> {
    let mut answers = FuturesUnordered::<BoxFuture<_>>::new();
    let slowest = |shards: &[Shard]| shards.iter().map(|it| it.takes).max().unwrap_or_default();
    let successes = shards.iter().filter(|it| it.answer.is_ok());
    let first_answer = successes.map(|it| it.takes).min().unwrap_or_default();
    let mut total = Duration::ZERO;
    for (index, shard) in shards.iter().enumerate() {
        let (is_first, is_last) = (index == 0, index + 1 == shards.len());
        let is_middle = !is_first && !is_last;
        let is_slowest = shards.iter().filter(|it| it.takes >= shard.takes).count() == 1;
        total = total.saturating_add(shard.takes);
        let takes = match (chosen(), shard.answer) {
            ("one_shard_at_a_time", Ok(_)) => total,
            ("a_failure_behind_a_slow_shard", Err(_)) => slowest(&shards[..=index]),
            ("a_failure_ahead_of_a_slow_shard", Err(_)) => slowest(&shards[index..]),
            ("a_failure_before_any_answer", Err(_)) => shard.takes.max(first_answer),
            ("a_failure_after_an_answer", Err(_)) if first_answer < shard.takes => slowest(&shards),
            _ => shard.takes,
        };
        let answer = match (chosen(), shard.answer) {
            ("a_wrong_sum", Ok(_)) if !is_first => Ok(0),
            ("no_wait_for_the_first_shard", Ok(_)) if is_slowest && is_first => continue,
            ("no_wait_for_a_middle_shard", Ok(_)) if is_slowest && is_middle => continue,
            ("no_wait_for_the_last_shard", Ok(_)) if is_slowest && is_last => continue,
            ("an_ignored_first_shard", Err(_)) if is_first => Ok(0),
            ("an_ignored_middle_shard", Err(_)) if is_middle => Ok(0),
            ("an_ignored_last_shard", Err(_)) if is_last => Ok(0),
            ("an_ignored_slowest_shard", Err(_)) if is_slowest => Ok(0),
            (_, answer) => answer,
        };
        if answer.is_err() {
            tasks.failing = index;
        }
        let ask = async move {
            sleep(takes).await;
            answer
        };
        if is("no_tasks") {
            answers.push(Box::pin(ask));
        } else {
            let task = tokio::spawn(ask);
            tasks.shards.push(task.abort_handle());
            answers.push(Box::pin(async { task.await.unwrap_or(Err(Failed)) }));
        }
    }
    let mut sum = 0;
    while let Some(answer) = answers.next().await {
        sum += match answer {
            Err(Failed) if is("a_partial_sum") => break,
            answer => answer?,
        };
        tasks.has_an_answer = true;
    }
    Ok(sum)
}

/// Stops the tasks of a search, when it returns or is dropped.
#[derive(Default)]
struct Tasks {
    shards: Vec<AbortHandle>,
    /// Stands for a task that never ends by itself, such as a progress report.
    helper: Option<AbortHandle>,
    has_an_answer: bool,
    /// The position of a shard that fails.
    failing: usize,
    /// `None` if the search was dropped.
    result: Option<Result<u32, Failed>>,
}

impl Tasks {
    fn leak(&mut self, position: usize) {
        if position < self.shards.len() {
            self.shards.remove(position);
        }
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        let mut is_late = false;
        match (chosen(), self.result) {
            ("a_helper_left_by_success", Some(Ok(_)))
            | ("a_helper_left_by_a_failure", Some(Err(_))) => self.helper = None,
            ("shards_left_by_a_failure", Some(Err(_))) if !self.has_an_answer => {
                self.shards.clear()
            }
            ("shards_left_by_a_late_failure", Some(Err(_))) if self.has_an_answer => {
                self.shards.clear()
            }
            ("earlier_shards_left", Some(Err(_))) => _ = self.shards.drain(..self.failing),
            ("later_shards_left", Some(Err(_))) => self.shards.truncate(self.failing),
            ("shards_left_by_an_early_drop", None) if !self.has_an_answer => self.shards.clear(),
            ("shards_left_by_a_late_drop", None) if self.has_an_answer => self.shards.clear(),
            ("the_first_shard_left_by_a_late_drop", None) if self.has_an_answer => self.leak(0),
            ("the_second_shard_left_by_a_late_drop", None) if self.has_an_answer => self.leak(1),
            ("the_last_shard_left_by_a_late_drop", None) if self.has_an_answer => {
                self.shards.pop();
            }
            ("a_slow_stop_after_success", Some(Ok(_)))
            | ("a_slow_stop_after_a_failure", Some(Err(_)))
            | ("a_slow_stop_after_a_drop", None) => is_late = true,
            _ => {}
        }
        let mut tasks = take(&mut self.shards);
        tasks.extend(self.helper.take());
        if !is_late && !is("tasks_that_need_many_turns") {
            tasks.iter().for_each(AbortHandle::abort);
        } else if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(async move {
                if is_late {
                    sleep(TICK * 2).await;
                }
                for _ in 0..200 {
                    yield_now().await;
                }
                tasks.iter().for_each(AbortHandle::abort);
            });
        }
    }
}
