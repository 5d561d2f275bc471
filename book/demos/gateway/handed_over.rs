//! A destructor hands its clean-up to a task that lives on.

#[path = "../../../exercises/gateway/checks/postgres.rs"]
mod postgres;

use std::ops::Deref;
use std::time::Duration;

use ctxtree::{Context, Error};
use postgres::{Postgres, SqlError};
use tokio::sync::mpsc;
use tokio::time::timeout;

// ANCHOR: guard
struct CleanOnDrop(Option<Conn>);

impl Drop for CleanOnDrop {
    fn drop(&mut self) {
        if let Some(conn) = self.0.take() {
            let clean_up = async move {
                if conn.clean().await.is_ok() {
                    conn.give_back();
                } // otherwise `conn` is dropped, which closes it
            };
            tokio::spawn(timeout(Duration::from_secs(5), clean_up));
        }
    }
}
// ANCHOR_END: guard

// ANCHOR: shown
async fn place_order(conn: Conn) -> Result<(), SqlError> {
    let mut guard = CleanOnDrop(Some(conn)); // armed before `BEGIN`
    let conn = guard.0.as_ref().unwrap();
    conn.execute("BEGIN").await?;
    conn.execute("INSERT Ann's order").await?;
    conn.execute("COMMIT").await?;
    guard.0.take().unwrap().give_back(); // disarmed after the last reply
    Ok(())
}

async fn two_borrowers(pool: &mut Pool) {
    let conn = pool.borrow().await;
    let _ = timeout(Duration::from_millis(5), place_order(conn)).await;

    let conn = pool.borrow().await; // waits until the clean-up gives it back
    let bob = conn.execute("INSERT Bob's order").await;
    println!("{bob:?}, {} saved", conn.state().saved.len());
}
// ANCHOR_END: shown

// ANCHOR: commit
enum Failure {
    Sql,            // the server replied with an error
    Ended(Error),   // the context was done before `COMMIT` was sent
    OutcomeUnknown, // the context became done before the reply came
}

async fn commit(ctx: &Context, conn: &Postgres) -> Result<(), Failure> {
    ctx.check().map_err(Failure::Ended)?;
    match ctx.run(conn.execute("COMMIT")).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(_)) => Err(Failure::Sql),
        Err(_) => Err(Failure::OutcomeUnknown),
    }
}
// ANCHOR_END: commit

/// Each statement takes 10 ms, so the deadline passes during the second `COMMIT`.
async fn three_commits(conn: &Postgres) {
    let (ctx, _guard) = Context::background().with_timeout(Duration::from_millis(15));
    assert!(commit(&ctx, conn).await.is_ok());
    let sent = commit(&ctx, conn).await;
    assert!(matches!(sent, Err(Failure::OutcomeUnknown)));
    let unsent = commit(&ctx, conn).await;
    assert!(matches!(
        unsent,
        Err(Failure::Ended(Error::DeadlineExceeded))
    ));
}

struct Pool(mpsc::UnboundedReceiver<Conn>);

impl Pool {
    async fn borrow(&mut self) -> Conn {
        self.0.recv().await.expect("the connection is not closed")
    }
}

struct Conn {
    server: Postgres,
    pool: mpsc::UnboundedSender<Conn>,
}

impl Conn {
    // ANCHOR: clean
    async fn clean(&self) -> Result<(), SqlError> {
        self.interrupt().await; // step 1
        self.execute("ROLLBACK").await // steps 2 and 3
    }
    // ANCHOR_END: clean

    async fn interrupt(&self) {
        while self.state().busy_with().is_some() {
            self.cancel().await;
        }
    }

    fn give_back(self) {
        let _ = self.pool.clone().send(self);
    }
}

impl Deref for Conn {
    type Target = Postgres;

    fn deref(&self) -> &Postgres {
        &self.server
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (pool, idle) = mpsc::unbounded_channel();
    let server = Postgres::connect();
    Conn { server, pool }.give_back();
    two_borrowers(&mut Pool(idle)).await;

    three_commits(&Postgres::connect()).await;
}
