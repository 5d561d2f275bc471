// kit: database
//! PostgreSQL ends a statement that waits too long, and so frees its locks.

#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

use std::process::ExitCode;
use std::time::{Duration, Instant};

use database_kit::{balances, waiting};
use sqlx::{PgPool, Result, query};

// ANCHOR: shown
async fn transfer(pool: &PgPool, deadline: Instant) -> Result<()> {
    let mut tx = pool.begin().await?;

    let budget = deadline.saturating_duration_since(Instant::now());
    let millis = budget.as_millis().max(1); // 0 would mean "no limit"
    let limit = query("SELECT set_config('statement_timeout', $1, true)");
    limit.bind(millis.to_string()).execute(&mut *tx).await?;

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

        let deadline = Instant::now() + Duration::from_millis(500);
        let error = transfer(pool, deadline).await.unwrap_err();
        println!("{}", error.as_database_error().unwrap().message());
        // This waits for the pool's only connection, and so for the rollback.
        let balances = balances(pool).await?;
        let lock = query("SELECT FROM accounts WHERE name = 'ann' FOR UPDATE SKIP LOCKED");
        let is_free = lock.fetch_optional(others).await?.is_some();
        let row = if is_free { "free" } else { "locked" };
        println!(
            "ann is {row}, statements waiting: {}",
            waiting(others).await?
        );
        println!("balances: {balances}");
        Ok(())
    })
}
