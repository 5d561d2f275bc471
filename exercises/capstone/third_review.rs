//! A proposed change: "Pay the sellers every night". A scheduler calls `run`, and awaits it to its
//! end: that future is never dropped. To interrupt the job, as for a deployment, an operator
//! cancels `stop`.
//!
//! Review it. Mark each fault with a comment such as `// BUG: orphan`, at the end of its line or on
//! the line above. One mark for each fault is enough. Mark no code that is right, and change no
//! code. The doc comments say what the author intends. The reasons are:
//!
//! - `partial-io`: A read or write is dropped halfway, and the stream is used again.
//! - `lost-message`: A future is dropped while it owns a message.
//! - `skipped-cleanup`: Code that must run comes after an await, and a cancel skips it.
//! - `orphan`: A task runs on when nobody wants its work.
//! - `futurelock`: A future holds a lock and is not polled, so another future waits for ever.
//! - `restarted-timer`: A time limit starts again when it should keep counting.
//! - `ignored-cancel`: A wait or a loop goes on after it was told to stop.
//! - `wrong-cancel`: A cancel reaches work that should go on.
//! - `false-success`: Work that was cut short is reported as complete.
//! - `unknown-outcome`: A cancelled call may have had its effect, and the code assumes not.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::select;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const ATTEMPTS: usize = 3;
const CALL_LIMIT: Duration = Duration::from_secs(5);
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(60);
const RENEW_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct Payout {
    pub seller: u32,
    pub cents: u64,
}

/// Each call is one request over the network, and its reply may be late or never come.
pub trait Bank: Send + Sync {
    /// It is closed for some hours on most nights.
    fn is_open(&self) -> BoxFuture<'_, bool>;
    /// The bank carries out each `reference` once, however often it is sent.
    fn transfer(&self, reference: u64, payout: Payout) -> BoxFuture<'_, ()>;
}

/// One connection to our own database. Each call ends within 3 s.
pub trait Ledger: Send {
    fn append(&mut self, payout: Payout) -> BoxFuture<'_, ()>;
    /// Tells the database that this job is alive, during a slow write.
    fn renew_lease(&mut self) -> BoxFuture<'_, ()>;
}

#[derive(Debug)]
pub enum Error {
    Stopped,
    BankUnreachable,
    /// It may have been paid. An operator has to ask the bank.
    Unconfirmed(Payout),
}

pub struct Job {
    pub bank: Arc<dyn Bank>,
    pub ledger: Mutex<Box<dyn Ledger>>,
    pub next_reference: AtomicU64,
    pub seconds_waited: AtomicU64,
}

impl Job {
    /// Pays every payout once, and returns the total. `Ok` tells the scheduler that none is left.
    ///
    /// After `stop`, it finishes the payout in progress, if there is one, and returns `Stopped`.
    pub async fn run(
        &self,
        due: &mut mpsc::Receiver<Payout>,
        stop: &CancellationToken,
    ) -> Result<u64, Error> {
        self.wait_for_bank().await?;
        let mut total = 0;
        while let Some(Some(payout)) = stop.run_until_cancelled(due.recv()).await {
            self.counting_seconds(self.pay(payout)).await?;
            self.record(payout).await;
            total += payout.cents;
        }
        Ok(total)
    }

    async fn wait_for_bank(&self) -> Result<(), Error> {
        while !self.bank_is_open().await? {
            sleep(ASK_AGAIN_AFTER).await;
        }
        Ok(())
    }

    async fn bank_is_open(&self) -> Result<bool, Error> {
        for _ in 0..ATTEMPTS {
            if let Ok(is_open) = timeout(CALL_LIMIT, self.bank.is_open()).await {
                return Ok(is_open);
            }
        }
        Err(Error::BankUnreachable)
    }

    async fn pay(&self, payout: Payout) -> Result<(), Error> {
        for _ in 0..ATTEMPTS {
            let reference = self.next_reference.fetch_add(1, Ordering::Relaxed);
            let transfer = self.bank.transfer(reference, payout);
            if timeout(CALL_LIMIT, transfer).await.is_ok() {
                return Ok(());
            }
        }
        Err(Error::Unconfirmed(payout))
    }

    /// Shows on the dashboard how long the bank keeps us waiting.
    async fn counting_seconds<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            select! {
                output = &mut work => return output,
                () = sleep(Duration::from_secs(1)) => {
                    self.seconds_waited.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    }

    async fn record(&self, payout: Payout) {
        let mut write = pin!(async { self.ledger.lock().await.append(payout).await });
        loop {
            select! {
                () = &mut write => return,
                () = sleep(RENEW_AFTER) => self.keep_alive().await,
            }
        }
    }

    async fn keep_alive(&self) {
        self.ledger.lock().await.renew_lease().await;
    }
}
