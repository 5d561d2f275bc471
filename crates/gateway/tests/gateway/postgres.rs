//! Real PostgreSQL.

use std::time::Duration;

use ctxtree::Context;
use futures_util::FutureExt;
use gateway::backends::Backends;
use gateway::service::{Config, Metrics, Pool, Strategy, select_price};
use tokio::time::timeout;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, NoTls};

use crate::relay::{Hold, Relay};
use crate::rig::*;
use crate::witness::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_departed_clients_query_stops_and_its_connection_is_used_again() {
    let witness = Witness::new().await;
    for strategy in [Strategy::Context, Strategy::KillChannel] {
        let mut running = witness.service(strategy).await;
        witness.until(&[IDLE]).await;
        let before = witness.activity().await;
        let client = running.send(ENDLESS).await;
        witness.until(&[SLEEPING]).await;
        running.leave(client).await;
        witness.until(&[IDLE]).await;
        assert_eq!(running.page().await, Some(QUICK_PAGE));
        assert_eq!(witness.activity().await[0].0, before[0].0);
        assert_eq!(running.outcomes().await, [1, 1, 0, 0, 0]);
        running.stop.cancel();
        (&mut running.stopped).await.unwrap();
        witness.until(&[]).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn under_the_other_strategies_it_runs_on() {
    for strategy in [Strategy::None, Strategy::Flag, Strategy::DropOnly] {
        let witness = Witness::new().await;
        let running = witness.service(strategy).await;
        let client = running.send(ENDLESS).await;
        witness.until(&[SLEEPING]).await;
        running.leave(client).await;
        let next = timeout(Duration::from_millis(300), running.page()).await;
        assert!(next.is_err(), "{strategy:?} freed the connection");
        assert_eq!(witness.activity().await[0].1, SLEEPING);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_shutdown_leaves_no_query_running() {
    let witness = Witness::new().await;
    let backends = Backends::at(Some(witness.server.url.clone()), None, None).unwrap();
    let config = Config {
        grace: Duration::from_millis(1),
        ..patient(Strategy::Context)
    };
    let mut running = Running::start(backends, config).await;
    let _client = running.send(ENDLESS).await;
    witness.until(&[SLEEPING]).await;
    running.stop.cancel();
    eventually("it stops", &mut running.stopped).await.unwrap();
    assert!(
        witness
            .activity()
            .await
            .iter()
            .all(|(_, state)| state != SLEEPING)
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_next_borrower_gets_no_open_transaction() {
    let witness = Witness::new().await;
    witness.run("CREATE TABLE orders (who text)").await;
    let (pool, metrics) = pool(&witness.server.url, patient(Strategy::Context)).await;
    let insert = "INSERT INTO orders VALUES ('Ann')";
    let statements = ["BEGIN", insert, SLEEP];
    for cut in 0..statements.len() {
        // Dropped as the statement is sent, and once the server is known to have it.
        for arrived in [false, true] {
            let loan = borrow(&pool).await;
            for sql in &statements[..cut] {
                loan.batch_execute(sql).await.unwrap();
            }
            abandon(&loan, statements[cut]);
            if arrived {
                witness
                    .until(&[[IN_TRANSACTION, IN_TRANSACTION, SLEEPING][cut]])
                    .await;
            }
            drop(loan);

            let next = borrow(&pool).await;
            next.batch_execute(&insert.replace("Ann", "Bob"))
                .await
                .unwrap();
            witness.until(&[IDLE]).await;
            next.give_back();
            let saved = witness
                .client
                .query_one("DELETE FROM orders RETURNING who", &[]);
            assert_eq!(saved.await.unwrap().get::<_, &str>(0), "Bob");
        }
    }
    assert_eq!(metrics.connections_discarded.get(), 0);
}

/// The first query ends by itself while its cancel request is held back.
async fn let_the_query_beat_its_cancel(witness: &Witness, relay: &Relay) {
    relay
        .until("the cancel request is on its way", |state| state.held == 1)
        .await;
    witness.run("SELECT pg_advisory_unlock(1)").await;
    witness.until(&[IDLE]).await;
}

/// Leaves a query waiting for lock 1. The witness holds that, and lock 2 for the next query.
async fn block_a_query(witness: &Witness, relay: &Relay, client: &Client) {
    witness
        .run("SELECT pg_advisory_lock(1), pg_advisory_lock(2)")
        .await;
    abandon(client, "SELECT pg_advisory_xact_lock(1)");
    witness.until(&[LOCKED_OUT]).await;
    relay.hold(Hold::NewConnections);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_late_cancel_never_hits_the_next_borrower() {
    let witness = Witness::new().await;
    let relay = witness.relay();
    let (pool, metrics) = pool(&relay.url, patient(Strategy::Context)).await;
    let loan = borrow(&pool).await;
    block_a_query(&witness, &relay, &loan).await;
    drop(loan);
    let_the_query_beat_its_cancel(&witness, &relay).await;

    let early = timeout(Duration::from_millis(300), borrow(&pool)).await;
    assert!(early.is_err(), "lent with a cancel request on its way");
    relay.hold(Hold::Nothing);
    let next = borrow(&pool).await;
    let (reply, ()) = tokio::join!(
        next.batch_execute("SELECT pg_advisory_xact_lock(2)"),
        async {
            witness.until(&[LOCKED_OUT]).await;
            relay
                .until("the cancel request has arrived", |state| state.closed == 1)
                .await;
            witness.run("SELECT pg_advisory_unlock(2)").await;
        }
    );
    reply.unwrap();
    assert_eq!(metrics.connections_discarded.get(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_drivers_own_cancel_does_hit_the_next_query() {
    let witness = Witness::new().await;
    let relay = witness.relay();
    let (client, _driver) = connect(&relay.url, "gateway").await;
    block_a_query(&witness, &relay, &client).await;
    client.cancel_token().cancel_query(NoTls).await.unwrap();
    let_the_query_beat_its_cancel(&witness, &relay).await;

    let (reply, ()) = tokio::join!(
        client.batch_execute("SELECT pg_advisory_xact_lock(2)"),
        async {
            witness.until(&[LOCKED_OUT]).await;
            relay.hold(Hold::Nothing);
        }
    );
    assert_eq!(reply.unwrap_err().code(), Some(&SqlState::QUERY_CANCELED));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_cancel_that_overtakes_its_query_is_not_lost() {
    let witness = Witness::new().await;
    let relay = witness.relay();
    let (pool, metrics) = pool(&relay.url, patient(Strategy::Context)).await;
    let loan = borrow(&pool).await;
    relay.hold(Hold::Requests);
    abandon(&loan, SLEEP);
    drop(loan);
    relay
        .until("a cancel request has come first", |state| state.closed > 0)
        .await;
    relay.hold(Hold::Nothing);

    let next = borrow(&pool).await;
    assert_eq!(select_price(&next, 7, Duration::ZERO).await.unwrap(), 107);
    witness.until(&[IDLE]).await;
    assert!(metrics.cancel_requests.get() > 1);
    assert_eq!(metrics.connections_discarded.get(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_connection_that_cannot_be_cleaned_is_closed_and_the_server_ends_its_query() {
    let witness = Witness::new().await;
    let relay = witness.relay();
    let config = Config {
        sub_deadline: Duration::from_secs(3),
        ..patient(Strategy::Context)
    };
    let (pool, metrics) = pool(&relay.url, config).await;
    let loan = borrow(&pool).await;
    relay.hold(Hold::NewConnections);
    assert!(select_price(&loan, 1, HOUR).now_or_never().is_none());
    drop(loan);
    until("it gives up", async || {
        metrics.connections_discarded.get() == 1
    })
    .await;
    witness.until(&[]).await;
    relay.hold(Hold::Nothing);
    eventually("it opens another", pool.fill(&Context::background()))
        .await
        .unwrap();
    witness.until(&[IDLE]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_query_and_its_cancel_reach_the_server_by_each_form_of_address() {
    let witness = Witness::new().await;
    let (port, password) = (witness.server.port, password(&witness.server));
    let folder = witness.server.folder().join("data").display().to_string();
    let escaped = folder.replace('/', "%2F");
    let start = format!("postgres://gateway:{password}@");
    for url in [
        format!("{start}localhost:{port}/postgres"),
        format!("{start}{escaped}:{port}/postgres"),
        format!("{start}/postgres?host={folder}&port={port}"),
        format!("{start}/postgres?hostaddr=127.0.0.1&port={port}"),
        // `hostaddr` wins over the host, here a folder with no socket in it.
        format!("{start}{escaped}%2Fbase:{port}/postgres?hostaddr=127.0.0.1"),
        format!("host={folder} port={port} user=gateway password={password} dbname=postgres"),
    ] {
        let (pool, metrics) = pool(&url, patient(Strategy::Context)).await;
        let loan = borrow(&pool).await;
        abandon(&loan, SLEEP);
        witness.until(&[SLEEPING]).await;
        drop(loan);
        borrow(&pool).await.give_back();
        assert_eq!(metrics.connections_discarded.get(), 0, "{url}");
        pool.close().await;
        witness.until(&[]).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_server_of_the_wrong_kind_is_not_used() {
    let witness = Witness::new().await;
    let url = format!("{}?target_session_attrs=read-only", witness.server.url);
    let pool = Pool::new(&url, &patient(Strategy::Context), &Metrics::new()).unwrap();
    let error = pool.fill(&Context::background()).await.unwrap_err();
    assert!(format!("{error:?}").contains("not read only"), "{error:?}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_service_recovers_from_a_restart() {
    let mut witness = Witness::new().await;
    let running = witness.service(Strategy::Context).await;
    let (cut_off, ()) = tokio::join!(running.get(ENDLESS), async {
        witness.until(&[SLEEPING]).await;
        witness.server.stop();
    });
    assert_eq!(cut_off.status(), 502);
    assert_eq!(running.get(QUICK).await.status(), 502);
    assert_eq!(running.outcomes().await, [0, 0, 0, 0, 2]);
    witness.server.start().unwrap();
    assert_eq!(running.page().await, Some(QUICK_PAGE));
}

// What the chapter says about PostgreSQL and its driver.

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_query_outlives_its_socket_unless_the_server_is_told_to_look() {
    let witness = Witness::new().await;
    let mut heedless = None;
    for interval in [0, 10] {
        let (client, driver) = connect(&witness.server.url, "gateway").await;
        let setting = format!("SET client_connection_check_interval = {interval}");
        client.batch_execute(&setting).await.unwrap();
        abandon(&client, SLEEP);
        witness
            .until(&vec![SLEEPING; 1 + usize::from(interval > 0)])
            .await;
        heedless.get_or_insert(witness.activity().await);
        driver.abort();
        assert!(driver.await.is_err());
    }
    witness.until(&[SLEEPING]).await;
    assert_eq!(Some(witness.activity().await), heedless);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_dropped_transaction_cancels_nothing_and_an_interrupted_one_refuses_work() {
    let witness = Witness::new().await;
    let (mut client, _driver) = connect(&witness.server.url, "gateway").await;
    let transaction = client.transaction().await.unwrap();
    abandon(transaction.client(), SLEEP);
    witness.until(&[SLEEPING]).await;
    drop(transaction);
    let next = timeout(Duration::from_millis(300), client.check_connection());
    assert!(next.await.is_err(), "the rollback did not wait its turn");

    let (client, _driver) = connect(&witness.server.url, "other").await;
    client.batch_execute("BEGIN").await.unwrap();
    let own_cancel = "SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(3000)";
    let interrupted = client.batch_execute(own_cancel).await.unwrap_err();
    assert_eq!(interrupted.code(), Some(&SqlState::QUERY_CANCELED));
    let refused = client.batch_execute("SELECT 1").await.unwrap_err();
    assert_eq!(refused.code(), Some(&SqlState::IN_FAILED_SQL_TRANSACTION));
}
