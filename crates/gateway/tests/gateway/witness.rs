//! A real PostgreSQL, with `pg_stat_activity` as the witness of what runs on it.

use ctxtree::Context;
use futures_util::FutureExt;
use gateway::backends::Backends;
use gateway::backends::throwaway::Server;
use gateway::service::{Config, Metrics, Pool, Strategy};
use tokio::task::JoinHandle;
use tokio_postgres::{Client, NoTls};

use crate::relay::Relay;
use crate::rig::*;

pub const SLEEP: &str = "SELECT pg_sleep(3000)";

/// A server, and a connection to it that is not under test.
pub struct Witness {
    pub client: Client,
    pub server: Server,
}

impl Witness {
    pub async fn new() -> Witness {
        let server = Server::postgres(16).unwrap();
        let (client, _) = connect(&server.url, "witness").await;
        Witness { client, server }
    }

    pub async fn run(&self, sql: &str) {
        self.client.batch_execute(sql).await.unwrap();
    }

    /// The process id and the state of each of the gateway's connections.
    pub async fn activity(&self) -> Vec<(i32, String)> {
        let sql = "SELECT pid, coalesce(wait_event || ', ', '') || state FROM pg_stat_activity \
                   WHERE application_name = 'gateway' AND state IS NOT NULL ORDER BY pid";
        let rows = self.client.query(sql, &[]).await.unwrap();
        Vec::from_iter(rows.iter().map(|row| (row.get(0), row.get(1))))
    }

    pub async fn until(&self, states: &[&str]) {
        until(&format!("pg_stat_activity shows {states:?}"), async || {
            let activity = self.activity().await;
            activity.iter().map(|(_, state)| state).eq(states)
        })
        .await;
    }

    pub fn relay(&self) -> Relay {
        Relay::to(&self.server.url, self.server.port)
    }

    pub async fn service(&self, strategy: Strategy) -> Running {
        let backends = Backends::at(Some(self.server.url.clone()), None, None);
        Running::start(backends.unwrap(), patient(strategy)).await
    }
}

pub const IDLE: &str = "ClientRead, idle";
pub const IN_TRANSACTION: &str = "ClientRead, idle in transaction";
pub const SLEEPING: &str = "PgSleep, active";
pub const LOCKED_OUT: &str = "advisory, active";

pub async fn connect(url: &str, name: &str) -> (Client, JoinHandle<impl Sized + use<>>) {
    let url = format!("{url}?application_name={name}");
    let (client, driver) = tokio_postgres::connect(&url, NoTls).await.unwrap();
    (client, tokio::spawn(driver))
}

pub async fn pool(url: &str, config: Config) -> (Pool, Metrics) {
    let metrics = Metrics::new();
    let pool = Pool::new(url, &config, &metrics).unwrap();
    pool.fill(&Context::background()).await.unwrap();
    (pool, metrics)
}

/// Sends a statement, and drops its future.
pub fn abandon(client: &Client, sql: &str) {
    drop(client.batch_execute(sql).now_or_never());
}
