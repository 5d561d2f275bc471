//! One connection to PostgreSQL: a query under the server's own limit, and cleaning up after one.

use std::ops::{Deref, DerefMut};
use std::pin::pin;
use std::time::Duration;

use prometheus::IntCounter;
use tokio::time::timeout;
use tokio_postgres::tls::NoTlsStream;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row, Socket};
use tokio_util::task::AbortOnDropHandle;

use super::Error;
use super::cancel::{Address, cancel};

/// A query that ends within this is not worth the process that a cancel request costs the server.
const BEFORE_CANCEL: Duration = Duration::from_millis(2);
const BETWEEN_CANCELS: Duration = Duration::from_millis(50);

/// It can be used as a [`Client`], whose own methods set no `statement_timeout`.
pub struct Connection {
    client: Client,
    server: Address,
    statement_timeout: Duration,
    /// Left to itself, the driver would keep the socket open until every reply had come.
    _driver: AbortOnDropHandle<Result<(), tokio_postgres::Error>>,
}

impl Connection {
    pub(super) fn new(
        client: Client,
        driver: tokio_postgres::Connection<Socket, NoTlsStream>,
        server: Address,
        statement_timeout: Duration,
    ) -> Connection {
        Connection {
            client,
            server,
            statement_timeout,
            _driver: AbortOnDropHandle::new(tokio::spawn(driver)),
        }
    }

    // ANCHOR: limited
    /// Runs one statement in a transaction of its own, under `statement_timeout`.
    pub async fn query_limited(
        &self,
        statement: &str,
        parameters: &[(&(dyn ToSql + Sync), Type)],
    ) -> Result<Row, Error> {
        let millis = self.statement_timeout.as_millis();
        let begin = format!("BEGIN; SET LOCAL statement_timeout = {millis}");
        // The first poll sends all three, in this order. The driver's plain `query` would
        // wait for the server first, and `COMMIT` would be sent during that wait.
        let (begun, row, committed) = tokio::join!(
            biased;
            self.client.batch_execute(&begin),
            self.client.query_typed_one(statement, parameters),
            self.client.batch_execute("COMMIT"),
        );
        let row = begun.and(row).map_err(Error::postgres)?;
        committed.map_err(Error::postgres)?;
        Ok(row)
    }
    // ANCHOR_END: limited

    // ANCHOR: clean
    /// Stops whatever is running, and ends any transaction.
    /// Unless this returns `Ok`, the connection must not be used again.
    pub(super) async fn clean(&self, cancels: &IntCounter) -> Result<(), Error> {
        // Replies come in order, so this one comes when all before it has ended.
        let mut idle = pin!(self.client.check_connection());
        let mut pause = BEFORE_CANCEL;
        // A cancel request that overtakes its query is lost, so repeat it.
        while timeout(pause, &mut idle).await.is_err() {
            cancels.inc();
            cancel(self.client.cancel_token(), &self.server).await?;
            pause = BETWEEN_CANCELS;
        }
        let rollback = self.client.batch_execute("ROLLBACK");
        rollback.await.map_err(Error::postgres)
    }
    // ANCHOR_END: clean
}

impl Deref for Connection {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Connection {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}
