// kit: database
//! A unique id makes it harmless to retry after a dropped commit.

#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

use std::process::ExitCode;

use database_kit::until_stuck;
use sqlx::{Error, PgPool, Result, query, query_scalar};

// ANCHOR: shown
async fn insert_order(pool: &PgPool, id: i32) -> Result<()> {
    let mut tx = pool.begin().await?;
    let insert = query("INSERT INTO orders VALUES ($1)").bind(id);
    insert.execute(&mut *tx).await?;
    tx.commit().await
}

async fn order(pool: &PgPool, id: i32) -> Result<&'static str> {
    match insert_order(pool, id).await {
        Ok(()) => Ok("ordered"),
        // The table has this id, so an earlier attempt succeeded.
        Err(Error::Database(error)) if error.is_unique_violation() => Ok("already ordered"),
        Err(error) => Err(error),
    }
}
// ANCHOR_END: shown

fn main() -> ExitCode {
    database_kit::run(async |pool, others| {
        // The id's uniqueness is tested at the commit, which has to wait for this transaction.
        let mut other_client = others.begin().await?;
        let insert = query("INSERT INTO orders VALUES (1)");
        insert.execute(&mut *other_client).await?;
        tokio::select! {
            result = order(pool, 1) => println!("first attempt: {}", result?),
            _ = until_stuck(others) => println!("first attempt: gave up"),
        }

        other_client.rollback().await?;
        println!("second attempt: {}", order(pool, 1).await?);
        let count = query_scalar("SELECT count(*) FROM orders");
        let orders: i64 = count.fetch_one(pool).await?;
        println!("orders: {orders}");
        Ok(())
    })
}
