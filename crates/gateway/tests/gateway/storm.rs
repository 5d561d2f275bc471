//! Queries that are dropped at random moments.

use std::time::Duration;

use ctxtree::Context;
use futures_util::future::join_all;
use gateway::backends::throwaway::Server;
use gateway::service::{Config, Strategy, select_price};

use crate::rig::*;
use crate::witness::*;

const POOL: usize = 16;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn cancels_hit_no_other_query_and_leak_no_connection() {
    storm_with_and_without_a_pooler(500).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn soak_with_ten_thousand_cancels() {
    storm_with_and_without_a_pooler(10_000).await;
}

async fn storm_with_and_without_a_pooler(cancels: u64) {
    let witness = Witness::new().await;
    storm(&witness, &witness.server.url, cancels).await;
    witness.until(&[]).await;
    let pooler = Server::pgbouncer(&witness.server.url, POOL).unwrap();
    storm(&witness, &pooler.url, cancels).await;
}

async fn storm(witness: &Witness, url: &str, cancels: u64) {
    let config = Config {
        pool_size: POOL,
        ..patient(Strategy::Context)
    };
    let (pool, metrics) = pool(url, config).await;
    // A pooler opens a connection only when the others are in use.
    let loans = join_all([(); POOL].map(|()| borrow(&pool))).await;
    for loan in &loans {
        loan.batch_execute("BEGIN").await.unwrap();
    }
    drop(loans);
    witness.until(&[IDLE; POOL]).await;
    let before = witness.activity().await;

    // Twice as many borrowers as connections, so that each is lent again the moment it is back.
    let borrower = async |seed| {
        let (mut rng, mut finished) = (fastrand::Rng::with_seed(seed), 0);
        while metrics.cancel_requests.get() < cancels {
            let (product, micros) = (rng.u32(..), rng.u64(..30_000));
            // From before the query is sent until after its end. One in three is a bystander.
            let patience = Duration::from_micros(rng.u64(..micros + 2000));
            let patience = if rng.u8(..3) == 0 { HOUR } else { patience };
            let loan = borrow(&pool).await;
            let (ctx, _guard) = Context::background().with_timeout(patience);
            let query = select_price(&loan, product, Duration::from_micros(micros));
            if let Ok(price) = ctx.run(query).await {
                let price = price.expect("another request's cancel hit this query");
                assert_eq!(price, 100 + i64::from(product));
                loan.give_back();
                finished += 1;
            }
        }
        finished
    };
    let finished: u64 = join_all((0..2 * POOL as u64).map(borrower))
        .await
        .iter()
        .sum();
    assert!(
        finished > cancels * 3 / 10,
        "only {finished} queries were there to be hit"
    );

    eventually("all are back", pool.fill(&Context::background()))
        .await
        .unwrap();
    witness.until(&[IDLE; POOL]).await;
    assert_eq!(witness.activity().await, before);
    assert_eq!(metrics.connections_discarded.get(), 0);
}
