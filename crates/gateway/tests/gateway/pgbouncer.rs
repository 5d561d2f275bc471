//! Real PostgreSQL behind a real PgBouncer, which lends a connection for each transaction.

use std::time::Duration;

use gateway::backends::Backends;
use gateway::backends::throwaway::Server;
use gateway::service::{Config, Strategy, select_price};
use tokio::time;
use tokio_postgres::Client;

use crate::relay::Hold;
use crate::rig::*;
use crate::witness::*;

/// A pooler with one connection, so that every client gets the same session.
async fn one_shared_session() -> (Witness, Server) {
    let witness = Witness::new().await;
    let pooler = Server::pgbouncer(&witness.server.url, 1).unwrap();
    (witness, pooler)
}

/// Its process id, and every setting.
async fn session(client: &Client) -> (i32, Vec<String>) {
    let sql = "SELECT pg_backend_pid(), array_agg(name || '=' || setting ORDER BY name) \
               FROM pg_settings";
    let row = client.query_typed_one(sql, &[]).await.unwrap();
    (row.get(0), row.get(1))
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn a_departed_clients_query_stops_and_the_next_client_inherits_nothing() {
    let (witness, pooler) = one_shared_session().await;
    let (other, _driver) = connect(&pooler.url, "other").await;
    let before = session(&other).await;
    let backends = Backends::at(Some(pooler.url.clone()), None, None).unwrap();
    let running = Running::start(backends, patient(Strategy::Context)).await;
    assert_eq!(running.page().await, Some(QUICK_PAGE));
    assert_eq!(session(&other).await, before);

    let client = running.send(ENDLESS).await;
    witness.until(&[SLEEPING]).await;
    running.leave(client).await;
    assert_eq!(running.page().await, Some(QUICK_PAGE));
    assert_eq!(session(&other).await, before);
    assert_eq!(running.service.metrics.connections_discarded.get(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn the_statement_timeout_holds_whatever_another_client_has_set() {
    let (_witness, pooler) = one_shared_session().await;
    let config = Config {
        sub_deadline: Duration::from_millis(100),
        ..patient(Strategy::Context)
    };
    let (pool, _) = pool(&pooler.url, config).await;
    let (other, _driver) = connect(&pooler.url, "other").await;
    let no_limit = other.batch_execute("SET statement_timeout = 0");
    no_limit.await.unwrap();

    let loan = borrow(&pool).await;
    let ended = eventually("the query ends", select_price(&loan, 1, HOUR)).await;
    let ended = format!("{ended:?}");
    assert!(ended.contains("due to statement timeout"), "{ended}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn a_query_that_waits_in_the_pooler_is_stopped_once_it_starts() {
    let (witness, pooler) = one_shared_session().await;
    let (pool, metrics) = pool(&pooler.url, patient(Strategy::Context)).await;
    // Under the same name, so that the pooler sends no `SET` of its own for a cancel to hit.
    let (other, _driver) = connect(&pooler.url, "gateway").await;
    other.batch_execute("BEGIN").await.unwrap();
    let loan = borrow(&pool).await;
    abandon(&loan, SLEEP);
    drop(loan);
    until("a cancel request has been lost", async || {
        metrics.cancel_requests.get() > 1
    })
    .await;
    other.batch_execute("COMMIT").await.unwrap();

    borrow(&pool).await.give_back();
    witness.until(&[IDLE]).await;
    assert_eq!(metrics.connections_discarded.get(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn the_pooler_survives_a_clean_up_that_gives_up_while_its_cancel_is_on_the_way() {
    let witness = Witness::new().await;
    let relay = witness.relay();
    let pooler = Server::pgbouncer(&relay.url, 1).unwrap();
    let config = Config {
        sub_deadline: Duration::from_secs(20),
        ..patient(Strategy::Context)
    };
    let (pool, metrics) = pool(&pooler.url, config).await;
    let loan = borrow(&pool).await;
    abandon(&loan, SLEEP);
    witness.until(&[SLEEPING]).await;
    relay.hold(Hold::NewConnections);
    drop(loan);
    relay
        .until("the pooler has passed it on", |state| state.held == 1)
        .await;
    time::pause();
    time::advance(config.sub_deadline).await;
    time::resume();
    until("it gives up", async || {
        metrics.connections_discarded.get() == 1
    })
    .await;
    relay.hold(Hold::Nothing);
    relay
        .until("the server has closed both", |state| state.closed == 2)
        .await;
    witness.until(&[]).await;

    let (other, _driver) = connect(&pooler.url, "other").await;
    other.check_connection().await.unwrap();
}
