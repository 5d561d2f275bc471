//! Repeats a cancel request until the query replies, for a limited time.

#[path = "../../../exercises/gateway/checks/postgres.rs"]
mod postgres;

use std::pin::pin;
use std::time::Duration;

use postgres::{Delays, Postgres};
use tokio::time::timeout;

// ANCHOR: shown
const PAUSE: Duration = Duration::from_millis(50);
const LIMIT: Duration = Duration::from_secs(1);

async fn slow_query(conn: &Postgres) {
    let mut query = pin!(conn.execute("SELECT pg_sleep(30)"));
    if timeout(Duration::from_millis(10), &mut query).await.is_ok() {
        return;
    }

    let stop = async {
        loop {
            conn.cancel().await;
            println!("  a cancel request has arrived");
            if let Ok(reply) = timeout(PAUSE, &mut query).await {
                break reply;
            }
        }
    };
    match timeout(LIMIT, stop).await {
        Ok(reply) => println!("  the query replied {reply:?}"),
        Err(_) => println!("  no reply: the connection must be closed"),
    }
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for (network, cancel) in [("working", 5), ("broken", 60_000)] {
        println!("on a {network} network:");
        let statement = 30;
        slow_query(&Postgres::with_delays(Delays { statement, cancel })).await;
    }
}
