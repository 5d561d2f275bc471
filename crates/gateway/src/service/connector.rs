//! Opens connections to PostgreSQL. deadpool-postgres would too, but it hides their addresses.

use std::net::SocketAddr;
use std::time::Duration;

use deadpool::managed::{self, RecycleError, RecycleResult};
use tokio::net::lookup_host;
use tokio_postgres::config::Host;
use tokio_postgres::{Config, NoTls};

use super::cancel::Address;
use super::{Connection, Error, urls};

pub struct Connector {
    login: Config,
    statement_timeout: Duration,
}

impl Connector {
    pub fn new(url: &str, statement_timeout: Duration) -> Result<Connector, Error> {
        let mut login = urls::postgres(url)?;
        if login.get_application_name().is_none() {
            login.application_name("gateway");
        }
        Ok(Connector {
            login,
            statement_timeout,
        })
    }

    async fn connect(&self) -> Result<Connection, Error> {
        let mut failure = Error::postgres("the host has no address");
        for (server, login) in self.routes().await? {
            match login.connect(NoTls).await {
                Ok((client, driver)) => {
                    let limit = self.statement_timeout;
                    return Ok(Connection::new(client, driver, server, limit));
                }
                // The next address's failure would hide what the server said.
                Err(refusal) if refusal.code().is_some() => return Err(Error::postgres(refusal)),
                Err(error) => failure = Error::postgres(error),
            }
        }
        Err(failure)
    }

    /// Each place where the server may be, with a login that leads there and nowhere else.
    async fn routes(&self) -> Result<Vec<(Address, Config)>, Error> {
        let login = &self.login;
        let port = *login.get_ports().first().unwrap_or(&5432);
        if let [ip] = *login.get_hostaddrs() {
            return Ok(vec![(Address::Tcp((ip, port).into()), login.clone())]);
        }
        match &login.get_hosts()[0] {
            Host::Tcp(name) => {
                let found = lookup_host((name.as_str(), port)).await;
                let route = |address: SocketAddr| {
                    let mut login = login.clone();
                    login.hostaddr(address.ip());
                    (Address::Tcp(address), login)
                };
                Ok(found.map_err(Error::postgres)?.map(route).collect())
            }
            #[cfg(unix)]
            Host::Unix(folder) => {
                let socket = folder.join(format!(".s.PGSQL.{port}"));
                Ok(vec![(Address::Unix(socket), login.clone())])
            }
        }
    }
}

impl managed::Manager for Connector {
    type Type = Connection;
    type Error = Error;

    async fn create(&self) -> Result<Connection, Error> {
        // Boxed, or every request that waits for a connection would carry room to open one.
        Box::pin(self.connect()).await
    }

    /// The same test as deadpool-postgres makes by default.
    async fn recycle(&self, idle: &mut Connection, _: &managed::Metrics) -> RecycleResult<Error> {
        if idle.is_closed() {
            return Err(RecycleError::message("the connection has closed"));
        }
        Ok(())
    }
}
