//! The implementations for `testing/ready_awaits`.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::{TICK, chosen, is};

const SEND_TIME: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Outbox {
    lists: Mutex<Lists>,
    /// Never busy, so only a test that cuts at ready awaits can stop there.
    log: tokio::sync::Mutex<()>,
}

#[derive(Debug)]
struct Lists {
    sent: Vec<u32>,
    unsent: VecDeque<u32>,
}

impl Outbox {
    pub fn new(messages: Vec<u32>) -> Outbox {
        let (sent, unsent) = (Vec::new(), messages.into());
        Outbox {
            lists: Mutex::new(Lists { sent, unsent }),
            log: tokio::sync::Mutex::new(()),
        }
    }

    pub fn sent(&self) -> Vec<u32> {
        self.lists().sent.clone()
    }

    pub fn unsent(&self) -> Vec<u32> {
        self.lists().unsent.clone().into()
    }

    /// Sends the messages, until none is left or `stop` is cancelled.
    pub fn flush<'a>(&'a self, stop: &'a CancellationToken) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let helper = is("a_task_left_by_a_drop").then(|| tokio::spawn(pending::<()>()));
            let left = usize::from(is("a_message_left_unsent"));
            while self.lists().unsent.len() > left && self.send_one(stop).await {}
            if let Some(helper) = helper {
                helper.abort();
                _ = helper.await;
            }
        })
    }

    /// Returns whether to go on.
    async fn send_one(&self, stop: &CancellationToken) -> bool {
        let (is_first, is_last) = {
            let lists = self.lists();
            (lists.sent.is_empty(), lists.unsent.len() == 1)
        };
        let mut sending = Sending {
            outbox: self,
            due: Instant::now() + SEND_TIME * u32::from(!is("no_time")),
            is_waiting: true,
        };
        let is_deaf = match chosen() {
            "a_token_ignored_at_first" => is_first,
            "a_token_ignored_in_the_middle" => !is_first && !is_last,
            "a_token_ignored_at_last" => is_last,
            _ => false,
        };
        let is_stopped = tokio::select! {
            biased;
            () = stop.cancelled(), if !is_deaf => true,
            () = sleep_until(sending.due) => false,
        };
        sending.is_waiting = false;
        if is_stopped {
            match chosen() {
                "one_more_message_after_a_stop" => self.lists().move_one(),
                "a_loss_on_a_stop" => _ = self.lists().unsent.pop_front(),
                "a_loss_of_the_last_message_on_a_stop" if is_last => self.lists().unsent.clear(),
                "a_duplicate_on_a_stop" => self.lists().copy_one(),
                "a_new_order_on_a_stop" => self.lists().unsent.rotate_left(1),
                "a_late_stop" => sleep(TICK).await,
                _ => {}
            }
            return false;
        }

        let holds_the_message = match chosen() {
            "a_loss_of_the_first_message" => is_first,
            "a_loss_of_a_middle_message" => !is_first && !is_last,
            "a_loss_of_the_last_message" => is_last,
            _ => false,
        };
        if holds_the_message {
            let message = self.lists().unsent.pop_front();
            let _log = self.log.lock().await;
            self.lists().sent.extend(message);
        } else if is("a_duplicate_on_a_drop") {
            self.lists().copy_one();
            let _log = self.log.lock().await;
            self.lists().unsent.pop_front();
        } else {
            let _log = self.log.lock().await;
            let mut lists = self.lists();
            if is("a_loss_on_a_stop_at_a_lock") && stop.is_cancelled() {
                lists.unsent.pop_front();
                return false;
            }
            if is("a_duplicate_at_the_end") && is_last && !stop.is_cancelled() {
                lists.copy_one();
                return false;
            }
            lists.move_one();
            while is("one_batch") && !lists.unsent.is_empty() {
                lists.move_one();
            }
            if is("a_new_order_at_the_end") && is_last {
                lists.sent.reverse();
            }
        }
        true
    }

    fn lists(&self) -> MutexGuard<'_, Lists> {
        self.lists.lock().unwrap()
    }
}

impl Lists {
    fn copy_one(&mut self) {
        self.sent.extend(self.unsent.front());
    }

    fn move_one(&mut self) {
        self.sent.extend(self.unsent.pop_front());
    }
}

/// Does the damage of a drop that comes while a message is on its way.
struct Sending<'a> {
    outbox: &'a Outbox,
    due: Instant,
    is_waiting: bool,
}

impl Drop for Sending<'_> {
    fn drop(&mut self) {
        if !self.is_waiting {
            return;
        }
        let mut lists = self.outbox.lists();
        match chosen() {
            "a_dropped_message_that_counts" => lists.move_one(),
            "a_new_order_on_a_drop" => lists.unsent.rotate_left(1),
            "a_loss_after_the_wake_up" if Instant::now() >= self.due => {
                lists.unsent.pop_front();
            }
            _ => {}
        }
    }
}
