//! The service behind an online bookshop. It passed its tests, and in production it has eight
//! faults. The checks report one symptom at a time. Find the cause of each, and repair it.
//!
//! The server calls `start` once, `handle` in a new task for each request, and `shutdown` before
//! the process exits. When a client leaves, the future of its `handle` is dropped. Keep those three
//! signatures, and change anything else. The other systems are in kits/capstone/shop.rs.
//!
//! The service promises:
//! - The gauge `in_flight` is the number of clients that are waiting for an answer. While 8 are
//!   waiting, a new request gets `Busy`.
//! - `Price` gives the supplier's latest price. The supplier gets a ping every second.
//! - `Stock` asks one stock server, and after 200 ms the other. It gives the first answer, or
//!   `TimedOut` after 1 s.
//! - `Delivery` answers within 2 s. It repeats a failed call after 100 ms, for as long as it has
//!   time.
//! - `Search` gives the books that the shards find within 1 s, sorted. It answers earlier if all
//!   shards have.
//! - `Balance` gives that customer's balance. There are at most 2 database connections, which work
//!   side by side and are used again.
//! - `Order` charges once, and the charge carries the request's id. It does not wait for the mail,
//!   unless 64 receipts are already queued. Every paid order gets one receipt.
//! - `Export` gives every row in order. It ends with an error if the archive fails or is silent for
//!   5 s, or if a shutdown cuts it short.
//! - No call to the stock, the depots, the carrier or a shard goes on when no client waits for it.
//! - During a shutdown, new requests get `Closed`. Requests in progress are answered, and receipts
//!   are sent. An export's rows may be cut short at once. `shutdown` returns as soon as that work
//!   is done, or after 10 s. It tells any task that is left to stop, and need not wait for it.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::io::{AsyncReadExt, DuplexStream};
use tokio::select;
use tokio::sync::{Semaphore, SemaphorePermit, mpsc};
use tokio::time::{Instant, interval, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use world::shop::{Connection, Download, Error, REQUEST_ID, Reply, Request, Source, World};

const MOST_IN_FLIGHT: i64 = 8;
const PING_EVERY: Duration = Duration::from_secs(1);
const STOCK_LIMIT: Duration = Duration::from_secs(1);
const SECOND_SERVER_AFTER: Duration = Duration::from_millis(200);
const DELIVERY_LIMIT: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const SEARCH_LIMIT: Duration = Duration::from_secs(1);
const CONNECTIONS: usize = 2;
const ARCHIVE_SILENCE: Duration = Duration::from_secs(5);
const RECEIPT_QUEUE: usize = 64;
const GRACE: Duration = Duration::from_secs(10);

/// From a book to its price in cents.
type Prices = Arc<Mutex<HashMap<u32, u32>>>;

pub struct Service {
    world: Arc<World>,
    prices: Prices,
    pool: Pool,
    receipts: mpsc::Sender<u32>,
    life: Lifecycle,
}

impl Service {
    pub fn start(world: Arc<World>, feed: DuplexStream) -> Service {
        let life = Lifecycle::default();
        let prices = Prices::default();
        let (receipts, queue) = mpsc::channel(RECEIPT_QUEUE);

        let follower = follow_prices(world.clone(), feed, prices.clone(), life.clone());
        life.spawn_worker(follower);
        life.spawn_worker(send_receipts(world.clone(), queue, life.clone()));

        Service {
            pool: Pool::new(world.clone()),
            world,
            prices,
            receipts,
            life,
        }
    }

    pub async fn handle(&self, id: u64, request: Request) -> Result<Reply, Error> {
        // Taken before the test below, so that a shutdown cannot miss this request.
        let _running = self.life.requests.token();
        if self.life.closing.is_cancelled() {
            return Err(Error::Closed);
        }
        let reply = if self.world.in_flight.increment() > MOST_IN_FLIGHT {
            Err(Error::Busy)
        } else {
            REQUEST_ID.scope(id, self.route(request)).await
        };
        self.world.in_flight.decrement();
        reply
    }

    pub async fn shutdown(&self) {
        self.life.shut_down().await;
    }

    async fn route(&self, request: Request) -> Result<Reply, Error> {
        Ok(match request {
            Request::Price { book } => Reply::Price(self.price(book)),
            Request::Stock { book } => Reply::Stock(self.stock(book).await?),
            Request::Delivery { book } => Reply::Days(self.delivery(book).await?),
            Request::Search { topic } => Reply::Books(self.search(topic).await),
            Request::Balance { customer } => Reply::Balance(self.balance(customer).await),
            Request::Order { order } => {
                self.order(order).await?;
                Reply::Ordered
            }
            Request::Export => Reply::Download(self.export()),
        })
    }

    fn price(&self, book: u32) -> Option<u32> {
        self.prices.lock().unwrap().get(&book).copied()
    }

    /// One slow server should not make the page slow, so the other is asked a little later.
    async fn stock(&self, book: u32) -> Result<u32, Error> {
        let [first, second] = &self.world.stock;
        let ask_second = async {
            sleep(SECOND_SERVER_AFTER).await;
            second.ask(book).await
        };
        select! {
            Ok(count) = first.ask(book) => Ok(count),
            Ok(count) = ask_second => Ok(count),
            () = sleep(STOCK_LIMIT) => Err(Error::TimedOut),
        }
    }

    async fn delivery(&self, book: u32) -> Result<u32, Error> {
        let depot = keep_asking(&self.world.depots, book, DELIVERY_LIMIT).await?;
        keep_asking(&self.world.carrier, depot, DELIVERY_LIMIT).await
    }

    /// A page with some of the books is better than a late page.
    async fn search(&self, topic: u32) -> Vec<u32> {
        let deadline = Instant::now() + SEARCH_LIMIT;
        let mut queries = Vec::new();
        for shard in 0..self.world.shards.len() {
            let world = self.world.clone();
            let query = async move { world.shards[shard].ask(topic).await };
            queries.push(tokio::spawn(query));
        }
        let mut books = Vec::new();
        for query in &mut queries {
            if let Ok(Ok(Ok(book))) = timeout_at(deadline, query).await {
                books.push(book);
            }
        }
        for query in queries {
            query.abort();
        }
        books.sort();
        books
    }

    async fn balance(&self, customer: u32) -> u32 {
        let mut lease = self.pool.lease().await;
        let connection = lease.connection.as_mut().expect("a new lease has one");
        connection.send(customer).await;
        connection.receive().await
    }

    async fn order(&self, order: u32) -> Result<(), Error> {
        let (world, receipts) = (self.world.clone(), self.receipts.clone());
        let purchase = async move {
            world.payments.charge(order).await?;
            receipts.send(order).await.map_err(|_| Error::Closed)
        };
        // In a task, so that a client who leaves cannot separate the charge from its receipt.
        let purchase = self.life.halt.clone().run_until_cancelled_owned(purchase);
        match self.life.requests.spawn(purchase).await {
            Ok(Some(result)) => result,
            Ok(None) | Err(_) => Err(Error::Closed),
        }
    }

    /// A row is fetched only when the client is ready for it.
    fn export(&self) -> Download {
        let (world, closing) = (self.world.clone(), self.life.closing.clone());
        let rows = stream::try_unfold(0, move |number| {
            let world = world.clone();
            async move {
                let fetch = timeout(ARCHIVE_SILENCE, world.archive.row(number));
                let row = fetch.await.unwrap_or(Ok(None))?;
                Ok(row.map(|row| (row, number + 1)))
            }
        });
        rows.take_until(closing.cancelled_owned()).boxed()
    }
}

/// Asks until the source answers, for at most `limit`.
async fn keep_asking(source: &Source, question: u32, limit: Duration) -> Result<u32, Error> {
    let attempts = async {
        loop {
            match source.ask(question).await {
                Ok(answer) => return answer,
                Err(_) => sleep(RETRY_PAUSE).await,
            }
        }
    };
    timeout(limit, attempts).await.map_err(|_| Error::TimedOut)
}

/// The service's tasks, and the two steps in which they are stopped.
#[derive(Clone, Default)]
struct Lifecycle {
    /// Cancelled when a shutdown begins.
    closing: CancellationToken,
    /// Cancelled when a shutdown stops waiting.
    halt: CancellationToken,
    /// Requests in progress, and the purchases that they have started.
    requests: TaskTracker,
    /// Tasks that run for as long as the service does.
    workers: TaskTracker,
}

impl Lifecycle {
    fn spawn_worker(&self, work: impl Future<Output = ()> + Send + 'static) {
        let work = self.halt.clone().run_until_cancelled_owned(work);
        self.workers.spawn(work);
    }

    async fn shut_down(&self) {
        self.closing.cancel();
        self.requests.close();
        self.workers.close();
        let finished = async {
            self.requests.wait().await;
            self.workers.wait().await;
        };
        let _ = timeout(GRACE, finished).await;
        self.halt.cancel();
    }
}

/// Connections to the database. They are opened when needed, and then kept.
struct Pool {
    world: Arc<World>,
    idle: Mutex<Vec<Connection>>,
    permits: Semaphore,
}

impl Pool {
    fn new(world: Arc<World>) -> Pool {
        Pool {
            world,
            idle: Mutex::default(),
            permits: Semaphore::new(CONNECTIONS),
        }
    }

    async fn lease(&self) -> Lease<'_> {
        let permit = self.permits.acquire().await.expect("it is never closed");
        let idle = self.idle.lock().unwrap().pop();
        let connection = match idle {
            Some(connection) => connection,
            None => self.world.database.connect().await,
        };
        Lease {
            pool: self,
            connection: Some(connection),
            _permit: permit,
        }
    }
}

/// Gives its connection back when it is dropped, so that no path can forget to.
struct Lease<'a> {
    pool: &'a Pool,
    connection: Option<Connection>,
    _permit: SemaphorePermit<'a>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.pool.idle.lock().unwrap().push(connection);
        }
    }
}

/// The supplier's updates. Each is a book and its price, as two big-endian `u32`.
struct Feed {
    socket: DuplexStream,
}

impl Feed {
    fn new(socket: DuplexStream) -> Feed {
        Feed { socket }
    }

    async fn next(&mut self) -> io::Result<(u32, u32)> {
        let book = self.socket.read_u32().await?;
        let cents = self.socket.read_u32().await?;
        Ok((book, cents))
    }
}

async fn follow_prices(world: Arc<World>, socket: DuplexStream, prices: Prices, life: Lifecycle) {
    let mut feed = Feed::new(socket);
    let mut pings = interval(PING_EVERY);
    loop {
        select! {
            () = life.closing.cancelled() => return,
            _ = pings.tick() => world.supplier.ping(),
            update = feed.next() => {
                // Without a feed, the shop goes on selling at the last prices.
                let Ok((book, cents)) = update else { return };
                prices.lock().unwrap().insert(book, cents);
            }
        }
    }
}

/// Mail is slow, so an order does not wait for it.
async fn send_receipts(world: Arc<World>, mut queue: mpsc::Receiver<u32>, life: Lifecycle) {
    loop {
        let order = select! {
            biased;
            () = life.closing.cancelled() => return,
            Some(order) = queue.recv() => order,
        };
        world.mail.send_receipt(order).await;
    }
}
