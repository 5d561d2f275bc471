//! Records Ann's and Bob's queries, with and without a wait for Ann's cancel request.

#[path = "../../../exercises/gateway/checks/postgres.rs"]
mod postgres;

use std::pin::pin;
use std::time::Duration;

use postgres::{Delays, Postgres};
use tokio::time::timeout;

const TIMEOUT: u64 = 90;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    for (lane, waits) in [("no wait", false), ("wait", true)] {
        let conn = Postgres::with_delays(Delays {
            statement: 0,
            cancel: 30,
        });
        let mut ann = pin!(conn.execute("SELECT pg_sleep(0.1)"));
        let _ = timeout(Duration::from_millis(TIMEOUT), &mut ann).await;
        let arrival = conn.send_cancel();
        if waits {
            arrival.await.unwrap();
        }
        let _ = ann.await;
        let _ = conn.execute("SELECT pg_sleep(0.1)").await;

        let state = conn.state();
        let arrived = state.cancels_arrived[0].as_millis();
        for (owner, ran) in ["Ann", "Bob"].iter().zip(state.ran) {
            let (from, to) = (ran.from.as_millis(), ran.to.as_millis());
            let tone = ran.result.map_or("bad", |()| "live");
            println!("{lane}: queries | {from} | {to} | {owner} | {tone}");
        }
        println!("{lane}: cancel | {TIMEOUT} | {arrived} | travels | done");
    }
}
