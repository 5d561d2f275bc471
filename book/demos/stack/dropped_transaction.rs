// kit: database
//! A transaction is dropped while one of its statements waits for a lock.

#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

use std::process::ExitCode;

use database_kit::{balances, until_stuck, waiting};
use sqlx::{PgPool, Result, query};

// ANCHOR: shown
async fn transfer(pool: &PgPool) -> Result<()> {
    let mut tx = pool.begin().await?;
    let take = query("UPDATE accounts SET balance = balance - 10 WHERE name = 'ann'");
    take.execute(&mut *tx).await?;
    let give = query("UPDATE accounts SET balance = balance + 10 WHERE name = 'bob'");
    give.execute(&mut *tx).await?;
    tx.commit().await
}
// ANCHOR_END: shown

fn main() -> ExitCode {
    database_kit::run(async |pool, others| {
        let mut other_client = others.begin().await?;
        let lock = query("SELECT FROM accounts WHERE name = 'bob' FOR UPDATE");
        lock.execute(&mut *other_client).await?;

        // ANCHOR: shown
        tokio::select! {
            result = transfer(pool) => result?,
            result = until_stuck(others) => result?,
        }
        // ANCHOR_END: shown
        let lock = query("SELECT FROM accounts WHERE name = 'ann' FOR UPDATE SKIP LOCKED");
        let is_free = lock.fetch_optional(others).await?.is_some();
        let row = if is_free { "free" } else { "locked" };
        println!(
            "ann is {row}, statements waiting: {}",
            waiting(others).await?
        );

        other_client.rollback().await?;
        // This waits for the pool's only connection, and so for the rollback.
        println!("after bob's row is released: {}", balances(pool).await?);
        Ok(())
    })
}
