//! One connection to PostgreSQL: opening it, and making it clean again.

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use deadpool::managed::{self, RecycleError, RecycleResult};
use prometheus::IntCounter;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_postgres::config::Host;
use tokio_postgres::{Client, NoTls};
use tokio_util::task::AbortOnDropHandle;

use super::Error;

/// A query that ends within this is not worth the process that a cancel request costs the server.
const BEFORE_CANCEL: Duration = Duration::from_millis(2);
const BETWEEN_CANCELS: Duration = Duration::from_millis(50);

pub struct Connection {
    pub client: Client,
    /// A host's name may stand for several servers, and a cancel request has to reach this one.
    server: SocketAddr,
    /// Left to itself, the driver would keep the socket open until every reply had come.
    _driver: AbortOnDropHandle<Result<(), tokio_postgres::Error>>,
}

impl Connection {
    // ANCHOR: clean
    /// Stops whatever is running, and ends any transaction.
    /// Unless this returns `Ok`, the connection must not be used again.
    pub async fn clean(&self, cancels: &IntCounter) -> Result<(), Error> {
        // Replies come in order, so this one comes when all before it has ended.
        let mut idle = pin!(self.client.check_connection());
        let mut pause = BEFORE_CANCEL;
        // A cancel request that overtakes its query is lost, so repeat it.
        while timeout(pause, &mut idle).await.is_err() {
            cancels.inc();
            self.cancel().await?;
            pause = BETWEEN_CANCELS;
        }
        let rollback = self.client.batch_execute("ROLLBACK");
        rollback.await.map_err(Error::postgres)
    }

    /// Unlike `cancel_query`, this returns only when the server has acted.
    async fn cancel(&self) -> Result<(), Error> {
        let side = TcpStream::connect(self.server).await;
        let mut side = side.map_err(Error::postgres)?;
        let token = self.client.cancel_token();
        let sent = token.cancel_query_raw(&mut side, NoTls).await;
        sent.map_err(Error::postgres)?;
        // The server signals the query's process, and only then closes its end.
        match side.read(&mut [0]).await.map_err(Error::postgres)? {
            0 => Ok(()),
            _ => Err(Error::postgres("a cancel request was answered")),
        }
    }
    // ANCHOR_END: clean
}

/// Opens connections for the pool. deadpool-postgres would too, but it hides their addresses.
pub struct Connector {
    login: tokio_postgres::Config,
    address: (String, u16),
    statement_timeout: Duration,
}

impl Connector {
    pub fn new(url: &str, statement_timeout: Duration) -> Result<Connector, Error> {
        let bad_url = || Error::BadUrl("PostgreSQL", "postgres://USER:PASSWORD@HOST:PORT/DATABASE");
        let mut login: tokio_postgres::Config = url.parse().map_err(|_| bad_url())?;
        let [Host::Tcp(host)] = login.get_hosts() else {
            return Err(bad_url());
        };
        let address = (host.clone(), *login.get_ports().first().unwrap_or(&5432));
        if login.get_application_name().is_none() {
            login.application_name("gateway");
        }
        Ok(Connector {
            login,
            address,
            statement_timeout,
        })
    }
}

impl managed::Manager for Connector {
    type Type = Connection;
    type Error = Error;

    async fn create(&self) -> Result<Connection, Error> {
        let socket = TcpStream::connect(&self.address).await;
        let socket = socket.map_err(Error::postgres)?;
        socket.set_nodelay(true).map_err(Error::postgres)?;
        let server = socket.peer_addr().map_err(Error::postgres)?;
        let logged_in = self.login.connect_raw(socket, NoTls).await;
        let (client, driver) = logged_in.map_err(Error::postgres)?;
        let _driver = AbortOnDropHandle::new(tokio::spawn(driver));
        // The one limit that holds even if this process dies.
        let millis = self.statement_timeout.as_millis();
        let limit = format!("SET statement_timeout = {millis}");
        (client.batch_execute(&limit).await).map_err(Error::postgres)?;
        Ok(Connection {
            client,
            server,
            _driver,
        })
    }

    /// The same test as deadpool-postgres makes by default.
    async fn recycle(&self, idle: &mut Connection, _: &managed::Metrics) -> RecycleResult<Error> {
        if idle.client.is_closed() {
            return Err(RecycleError::message("the connection has closed"));
        }
        Ok(())
    }
}
