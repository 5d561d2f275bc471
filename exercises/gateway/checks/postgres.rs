//! A stand-in for one PostgreSQL connection, on tokio's clock. The chapter's programs use it too.
//!
//! It keeps the rules that matter for cancellation:
//! - statements run one at a time, in order, whether or not anybody still waits for the reply;
//! - a cancel request travels apart, and ends whichever statement is running when it arrives;
//! - after an error, a transaction refuses every statement until it is ended.
//!
//! A statement with `pg_sleep(SECONDS)` in it takes that long, and one with `1/0` fails.

#![allow(dead_code, reason = "each user needs only a part")]

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, mpsc, oneshot};
use tokio::time::{Instant, sleep, sleep_until};

const USUAL_STATEMENT: Duration = Duration::from_millis(10);
/// From the arrival of a cancel request to the reply of the statement that it ends.
const WINDING_DOWN: Duration = Duration::from_millis(2);

/// How many milliseconds each kind of message takes to reach the server.
#[derive(Clone, Copy)]
pub struct Delays {
    pub statement: u64,
    pub cancel: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SqlError {
    Interrupted,
    DivisionByZero,
    TransactionAborted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Transaction {
    #[default]
    None,
    Open,
    Aborted,
}

/// A statement that has ended. Times count from when the connection was opened.
#[derive(Clone)]
pub struct Ran {
    pub sql: String,
    pub from: Duration,
    pub to: Duration,
    pub result: Result<(), SqlError>,
}

#[derive(Clone, Default)]
pub struct State {
    pub sent: Vec<String>,
    pub ran: Vec<Ran>,
    pub cancels_sent: usize,
    pub cancels_arrived: Vec<Duration>,
    pub transaction: Transaction,
    /// The `INSERT` statements that have been committed.
    pub saved: Vec<String>,
    unsaved: Vec<String>,
}

impl State {
    /// The oldest statement that has been sent and has not ended.
    pub fn busy_with(&self) -> Option<&str> {
        self.sent.get(self.ran.len()).map(String::as_str)
    }

    fn apply(&mut self, sql: &str) -> Result<(), SqlError> {
        match (sql, self.transaction) {
            ("COMMIT", Transaction::Open) => self.transaction = Transaction::None,
            ("COMMIT" | "ROLLBACK", _) => {
                self.unsaved.clear();
                self.transaction = Transaction::None;
            }
            (_, Transaction::Aborted) => return Err(SqlError::TransactionAborted),
            ("BEGIN", _) => self.transaction = Transaction::Open,
            _ if sql.contains("1/0") => return Err(SqlError::DivisionByZero),
            _ if sql.starts_with("INSERT") => self.unsaved.push(sql.to_owned()),
            _ => {}
        }
        if self.transaction == Transaction::None {
            self.saved.append(&mut self.unsaved);
        }
        Ok(())
    }
}

struct Statement {
    sql: String,
    arrives: Instant,
    reply: oneshot::Sender<Result<(), SqlError>>,
}

struct Server {
    opened: Instant,
    interrupt: Notify,
    state: Mutex<State>,
}

/// A clone is another handle on the same connection.
#[derive(Clone)]
pub struct Postgres {
    delays: Delays,
    wire: mpsc::UnboundedSender<Statement>,
    server: Arc<Server>,
}

impl Postgres {
    pub fn connect() -> Self {
        Postgres::with_delays(Delays {
            statement: 0,
            cancel: 5,
        })
    }

    pub fn with_delays(delays: Delays) -> Self {
        let (wire, statements) = mpsc::unbounded_channel();
        let server = Arc::new(Server {
            opened: Instant::now(),
            interrupt: Notify::new(),
            state: Mutex::default(),
        });
        grader::task::spawn(server.clone().serve(statements));
        Postgres {
            delays,
            wire,
            server,
        }
    }

    /// Sends `sql` when first polled, and waits for the reply.
    pub async fn execute(&self, sql: &str) -> Result<(), SqlError> {
        let (reply, replied) = oneshot::channel();
        self.server.state.lock().unwrap().sent.push(sql.to_owned());
        let statement = Statement {
            sql: sql.to_owned(),
            arrives: Instant::now() + Duration::from_millis(self.delays.statement),
            reply,
        };
        self.wire.send(statement).expect("the server is up");
        replied.await.expect("the server replies")
    }

    /// Sends a cancel request, and does not wait for it to arrive.
    pub fn send_cancel(&self) -> tokio::task::JoinHandle<()> {
        let server = self.server.clone();
        server.state.lock().unwrap().cancels_sent += 1;
        let journey = sleep(Duration::from_millis(self.delays.cancel));
        grader::task::spawn(async move {
            journey.await;
            let now = server.opened.elapsed();
            server.state.lock().unwrap().cancels_arrived.push(now);
            // With no statement running there is no waiter, and the request is forgotten.
            server.interrupt.notify_waiters();
        })
    }

    /// Sends a cancel request when first polled, and waits until it has arrived.
    pub async fn cancel(&self) {
        self.send_cancel().await.expect("a cancel request arrives");
    }

    pub fn state(&self) -> State {
        self.server.state.lock().unwrap().clone()
    }
}

impl Server {
    async fn serve(self: Arc<Self>, mut statements: mpsc::UnboundedReceiver<Statement>) {
        while let Some(statement) = statements.recv().await {
            sleep_until(statement.arrives).await;
            let result = self.run(statement.sql).await;
            let _ = statement.reply.send(result);
        }
    }

    async fn run(&self, sql: String) -> Result<(), SqlError> {
        let from = self.opened.elapsed();
        let finished = tokio::select! {
            biased;
            () = sleep(duration_of(&sql)) => Ok(()),
            () = self.interrupt.notified() => {
                sleep(WINDING_DOWN).await;
                Err(SqlError::Interrupted)
            }
        };
        let mut state = self.state.lock().unwrap();
        let result = finished.and_then(|()| state.apply(&sql));
        if result.is_err() && state.transaction == Transaction::Open {
            state.transaction = Transaction::Aborted;
        }
        let to = self.opened.elapsed();
        state.ran.push(Ran {
            sql,
            from,
            to,
            result,
        });
        result
    }
}

fn duration_of(sql: &str) -> Duration {
    let Some((_, rest)) = sql.split_once("pg_sleep(") else {
        return USUAL_STATEMENT;
    };
    let seconds = rest.trim_end_matches(')').parse();
    Duration::from_secs_f64(seconds.expect("pg_sleep takes a number of seconds"))
}
