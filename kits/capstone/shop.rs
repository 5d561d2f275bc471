//! The systems around the bookshop's service. They have no faults, but any of them can be slow.
//!
//! A call's work stops when its future is dropped, unless its documentation says otherwise.

use std::collections::VecDeque;
use std::fmt;
use std::future::pending;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::stream::BoxStream;
use grader::time::{elapsed, millis};
use tokio::time::{Instant, sleep, sleep_until};

tokio::task_local! {
    /// The id of the request that is being served.
    pub static REQUEST_ID: u64;
}

#[derive(Clone, Copy, Debug)]
pub enum Request {
    Price { book: u32 },
    Stock { book: u32 },
    Delivery { book: u32 },
    Search { topic: u32 },
    Balance { customer: u32 },
    Order { order: u32 },
    Export,
}

pub enum Reply {
    /// In cents, if the supplier has named one.
    Price(Option<u32>),
    Stock(u32),
    Days(u32),
    Books(Vec<u32>),
    Balance(u32),
    Ordered,
    Download(Download),
}

/// A client reads it up to its end or its first error.
pub type Download = BoxStream<'static, Result<u32, Error>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Busy,
    Closed,
    TimedOut,
    Declined,
    Unavailable,
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reply::Price(cents) => write!(f, "Price({cents:?})"),
            Reply::Stock(copies) => write!(f, "Stock({copies})"),
            Reply::Days(days) => write!(f, "Days({days})"),
            Reply::Books(books) => write!(f, "Books({books:?})"),
            Reply::Balance(cents) => write!(f, "Balance({cents})"),
            Reply::Ordered => f.write_str("Ordered"),
            Reply::Download(_) => f.write_str("Download"),
        }
    }
}

#[derive(Default)]
pub struct World {
    /// Shown on the operators' dashboard.
    pub in_flight: Gauge,
    pub supplier: Supplier,
    /// Two servers with the same data: from a book to the number in stock.
    pub stock: [Source; 2],
    /// From a book to the depot that has it.
    pub depots: Source,
    /// From a depot to the days that a parcel takes.
    pub carrier: Source,
    /// The parts of the search index: from a topic to the best book in that part.
    pub shards: [Source; 3],
    pub database: Database,
    pub payments: Payments,
    pub mail: Mail,
    pub archive: Archive,
}

/// Longer than any scenario.
pub(crate) const NEVER: Duration = Duration::from_secs(1_000_000);

#[derive(Default)]
pub struct Gauge(AtomicI64);

impl Gauge {
    /// Adds one, and returns the new value.
    pub fn increment(&self) -> i64 {
        self.0.fetch_add(1, SeqCst) + 1
    }

    pub fn decrement(&self) {
        self.0.fetch_sub(1, SeqCst);
    }

    pub fn get(&self) -> i64 {
        self.0.load(SeqCst)
    }
}

#[derive(Default)]
pub struct Supplier {
    pub(crate) pings: Mutex<Vec<Duration>>,
}

impl Supplier {
    /// Tells the supplier that somebody is still listening to its feed.
    pub fn ping(&self) {
        self.pings.lock().unwrap().push(elapsed());
    }
}

/// A remote service that only reads, so a call may be repeated.
#[derive(Default)]
pub struct Source {
    /// The time that every call takes.
    pub(crate) delay: Duration,
    /// How many of the first calls fail.
    pub(crate) failures: usize,
    /// Its answer is the question plus this.
    pub(crate) adds: u32,
    pub(crate) calls: AtomicUsize,
    pub(crate) running: Gauge,
}

impl Source {
    /// Its only error is `Unavailable`.
    pub async fn ask(&self, question: u32) -> Result<u32, Error> {
        let earlier_calls = self.calls.fetch_add(1, SeqCst);
        self.running.increment();
        let _running = Running(&self.running);
        sleep(self.delay).await;
        if earlier_calls < self.failures {
            return Err(Error::Unavailable);
        }
        Ok(question + self.adds)
    }
}

struct Running<'a>(&'a Gauge);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.decrement();
    }
}

#[derive(Default)]
pub struct Database {
    /// The time that every query takes.
    pub(crate) delay: Duration,
    pub(crate) opened: AtomicUsize,
    pub(crate) most_open: AtomicI64,
    open: Arc<Gauge>,
}

impl Database {
    pub(crate) const CONNECTING: Duration = millis(20);
    pub(crate) const SENDING: Duration = millis(10);

    pub(crate) fn balance_of(customer: u32) -> u32 {
        customer * 1000
    }

    pub async fn connect(&self) -> Connection {
        sleep(Self::CONNECTING).await;
        self.opened.fetch_add(1, SeqCst);
        self.most_open.fetch_max(self.open.increment(), SeqCst);
        Connection {
            delay: self.delay,
            replies: VecDeque::new(),
            open: self.open.clone(),
        }
    }
}

/// The database answers every query on a connection, in order. Dropping the connection closes it.
pub struct Connection {
    delay: Duration,
    replies: VecDeque<(Instant, u32)>,
    open: Arc<Gauge>,
}

impl Connection {
    /// Asks for a customer's balance. The query may reach the database before this returns.
    pub async fn send(&mut self, customer: u32) {
        let ready = Instant::now() + Database::SENDING + self.delay;
        let balance = Database::balance_of(customer);
        self.replies.push_back((ready, balance));
        sleep(Database::SENDING).await;
    }

    /// The next reply. This is cancel-safe.
    pub async fn receive(&mut self) -> u32 {
        let Some(&(ready, balance)) = self.replies.front() else {
            return pending().await;
        };
        sleep_until(ready).await;
        self.replies.pop_front();
        balance
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.open.decrement();
    }
}

#[derive(Default)]
pub struct Payments {
    pub(crate) delay: Duration,
    pub(crate) declines: Option<u32>,
    /// Each order that was paid, with the request id that came with it.
    pub(crate) charges: Mutex<Vec<(u32, Option<u64>)>>,
}

impl Payments {
    /// Charges the customer's card, and sends [`REQUEST_ID`] along if it is set. The money may be
    /// taken before this returns. Its only error is `Declined`.
    pub async fn charge(&self, order: u32) -> Result<(), Error> {
        let is_accepted = self.declines != Some(order);
        if is_accepted {
            let id = REQUEST_ID.try_get().ok();
            self.charges.lock().unwrap().push((order, id));
        }
        sleep(self.delay).await;
        is_accepted.then_some(()).ok_or(Error::Declined)
    }
}

#[derive(Default)]
pub struct Mail {
    pub(crate) delay: Duration,
    pub(crate) receipts: Mutex<Vec<u32>>,
}

impl Mail {
    /// The receipt is sent at the moment when this returns.
    pub async fn send_receipt(&self, order: u32) {
        sleep(self.delay).await;
        self.receipts.lock().unwrap().push(order);
    }
}

#[derive(Default)]
pub struct Archive {
    pub(crate) rows: u32,
    /// The time that every row takes.
    pub(crate) delay: Duration,
    pub(crate) fails_at: Option<u32>,
    pub(crate) silent_at: Option<u32>,
}

impl Archive {
    /// One row of the year's sales, counted from 0, or `None` after the last. Its only error is
    /// `Unavailable`.
    pub async fn row(&self, number: u32) -> Result<Option<u32>, Error> {
        let is_silent = self.silent_at == Some(number);
        sleep(if is_silent { NEVER } else { self.delay }).await;
        if self.fails_at == Some(number) {
            return Err(Error::Unavailable);
        }
        Ok((number < self.rows).then_some(number))
    }
}
